joulespec::main!();

#[joulespec::proof(clause = "RIG-1", anchor = "specification")]
fn no_stroke_is_too_long(requested: u8) {
    joulespec::cover!(requested > 40, "a request beyond the limit");
    assert!(rig::stroke(requested) <= 40);
}

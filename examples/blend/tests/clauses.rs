use blend::blend;
use joulespec::cover;

joulespec::main!();

#[joulespec::check(clause = "B1", anchor = "specification")]
fn the_extreme_weights_give_the_levels_themselves() {
    assert_eq!(blend(10, 200, 0), 10);
    assert_eq!(blend(10, 200, 255), 200);
}

#[joulespec::check(clause = "B2", anchor = "specification")]
fn a_mix_is_rounded_to_the_nearest_level() {
    assert_eq!(blend(0, 1, 127), 0);
    assert_eq!(blend(0, 1, 128), 1);
}

// This holds B3 at E3 until a second party has read the proof below.
#[joulespec::check(clause = "B3", anchor = "specification")]
fn white_stays_white() {
    assert_eq!(blend(255, 255, 100), 255);
}

#[joulespec::proof(clause = "B3", anchor = "specification")]
fn a_mix_stays_between_its_levels(from: u8, to: u8, weight: u8) {
    let mix = blend(from, to, weight);
    cover!(from < mix && mix < to, "part of the way up");
    cover!(to < mix && mix < from, "part of the way down");
    assert!(from.min(to) <= mix && mix <= from.max(to));
}

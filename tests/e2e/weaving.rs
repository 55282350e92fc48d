//! Woven source, given to the real compiler and run.

use std::path::Path;
use std::process::{Command, Output};

use joulespec::counter::{
    self, ARM_VARIABLE, Arm, CrateRoot, ENTERED_VARIABLE, Edit, NOT_ENTERED, Outline, Role,
    Sources, Weave,
};

const FILE: &str = "main.rs";

struct Program(String);

impl Sources for Program {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        (path == FILE).then(|| self.0.clone().into_bytes())
    }

    fn paths(&self) -> Vec<String> {
        vec![FILE.to_owned()]
    }

    fn resolve(&self, path: &str) -> Option<String> {
        Some(path.to_owned())
    }
}

impl Program {
    /// Weaves the edits and compiles the result in `folder`.
    fn build(
        &self,
        edits: &[(&str, &str)],
        edition: &str,
        folder: &Path,
    ) -> (Vec<Arm>, Weave, Output) {
        let outline = Outline::new(
            self,
            vec![CrateRoot { file: FILE.into(), package_dir: String::new(), role: Role::Bin }],
        );
        let arm = |&(find, replace): &(&str, &str)| {
            let start = self.0.find(find).unwrap();
            let edit = Edit::splice(FILE, start..start + find.len(), replace, self).unwrap();
            outline.arm(&edit).unwrap_or_else(|why| panic!("{find}: {why}"))
        };
        let arms: Vec<_> = edits.iter().map(arm).collect();
        let sighted =
            folder.join("sighted \"é\"".replace('"', if cfg!(windows) { "" } else { "\"" }));
        let weave =
            counter::weave(&arms.iter().collect::<Vec<_>>(), sighted.to_str().unwrap(), self);
        std::fs::write(folder.join(FILE), &weave.files[FILE]).unwrap();
        std::fs::write(sighted, "").unwrap();
        let flags = ["--cap-lints=allow", "--error-format=short", "--edition", edition, FILE];
        let output = Command::new("rustc").args(flags).current_dir(folder).output().unwrap();
        (arms, weave, output)
    }
}

const SHAPES: &str = r#"#!/usr/bin/env run
#![forbid(unsafe_code)]
struct Loud(&'static str);
impl Drop for Loud { fn drop(&mut self) { print!("{}", self.0) } }
fn order(_parameter: Loud) -> usize { let _local = Loud("l"); Loud("t").0.len() }
mod outer { #![no_implicit_prelude] pub mod inner { pub fn deep() -> u8 {
    #![allow(unused)]
    //! Café.
    10 // a comment
} } }
fn coerced() -> Box<dyn std::fmt::Debug> { Box::new(20) }
struct Bits(u8);
impl Bits {
    const fn low(&self) -> u8 { self.0 & 3 }
    const fn twice(&self) -> u8 { self.low() * 2 }
    const fn thrice(&self) -> u8 { self.twice() + self.low() }
    fn digits<'a, T: Into<u8>>(&'a self, mut step: T) -> Option<impl Iterator<Item = u8> + 'a> {
        let step = step.into();
        Some((0..2).map(move |n| n * step + self.0))
    }
}
fn shown(n: u8) -> impl std::fmt::Display { n + 40 }
fn measure() -> impl Fn(&str) -> usize { |text| text.len() + 80 }
fn holder() -> String {
    struct Local;
    impl ToString for Local { fn to_string(&self) -> String { "held".into() } }
    Local.to_string()
}
fn large(n: u32) -> u32 {
    /* PADDING */
    let mut sum = 0;
    let add = |n| { print!("{}", n + 50) };
    for step in 1..n {
        if step < 2 && Loud("c").0.len() == 1 { sum += 100; }
    }
    let _kept = &Loud(["k", "K"][0]);
    if n == 9 { return 70; }
    add(n);
    match n { 3 if sum > 99 => sum + 200, _ => 60 }
}
fn main() {
    order(Loud("p"));
    let digits: Vec<_> = Bits(5).digits(1u8).unwrap().collect();
    print!(" {} {:?} {} {:?} {} {}", outer::inner::deep(), coerced(), Bits(5).thrice(), digits, shown(1), holder());
    print!(" ");
    print!(" {}", large(3));
    print!(" {}", measure()("ab"));
}
"#;

#[test]
fn each_arm_behaves_as_its_literal_edit_in_the_oldest_and_newest_editions() {
    // An edit, and what it does to the output.
    let cases = [
        (("Loud(\"l\")", "Loud(\"L\")"), ("l", "L")),
        (("10 //", "11 //"), ("10", "11")),
        (("Box::new(20)", "Box::new('x')"), ("20", "'x'")),
        (("& 3", "& 7"), (" 3 ", " 15 ")),
        (("* 2", "* 2 + self.low()"), (" 3 ", " 4 ")),
        (("n * step +", "n * step * 2 +"), ("6]", "7]")),
        (("(0..2).map(move |n| n * step + self.0)", "::std::iter::empty()"), ("[5, 6]", "[]")),
        (("n + 40", "\"text\""), ("41", "text")),
        (("\"held\"", "\"freed\""), ("held", "freed")),
        (("+ 80", "+ 81"), ("82", "83")),
        // Parts of a large function, one within another, and its whole body beside them.
        (("n + 50", "n + 51"), ("53", "54")),
        (("step < 2", "step <= 2"), ("c53k 300", "cc53k 400")),
        (("+= 100", "+= 101"), ("300", "301")),
        (("\"][0]", "\"][1]"), ("k", "K")),
        (("n == 9", "true"), ("53k 300", "k 70")),
        (("if n == 9 { return 70; }", "print!(\"!\");"), ("53", "!53")),
        (("> 99", "> 100"), ("300", "60")),
        (("sum + 200", "sum - 1"), ("300", "99")),
        (("+ 200", "+ 201"), ("300", "301")),
    ];
    let source = SHAPES.replace("PADDING", &"é ".repeat(1000)).replace('\n', "\r\n");
    let program = Program(format!("\u{feff}{source}"));
    for (edition, drops) in [("2015", "ltp"), ("2024", "tlp")] {
        let folder = tempfile::tempdir().unwrap();
        let (arms, _, built) = program.build(&cases.map(|(edit, _)| edit), edition, folder.path());
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let entered = folder.path().join("entered");
        let run = |arm: Option<u32>| {
            std::fs::write(&entered, NOT_ENTERED).unwrap();
            let mut command = Command::new(folder.path().join("main"));
            command
                .env_remove(ARM_VARIABLE)
                .env(ENTERED_VARIABLE, &entered)
                .envs(arm.map(|arm| (ARM_VARIABLE, arm.to_string())));
            let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
            (printed, std::fs::read(&entered).ok().as_deref() != Some(NOT_ENTERED))
        };
        let original = format!("{drops} 10 20 3 [5, 6] 41 held c53k 300 82");
        assert_eq!(run(Some(0)), (original.clone(), false));
        for (arm, (_, (from, to))) in arms.iter().zip(cases) {
            assert_eq!(run(Some(arm.number())), (original.replacen(from, to, 1), true));
        }
        let files = || std::fs::read_dir(folder.path()).unwrap().count();
        std::fs::write(&entered, "").unwrap();
        let before = files();
        assert_eq!(run(None), (original, false));
        assert_eq!(files(), before - 1, "a process without the switch removes the marker");
    }
}

#[test]
fn what_compiles_only_beside_the_original_is_an_error_that_blames_its_arm() {
    let program = Program(
        r#"
trait Marked {}
macro_rules! mark { ($t:ty) => { impl Marked for $t {} } }
fn marks() { mark!(u8); }
fn gains() { let _ = 1; }
fn inferred() -> impl std::fmt::Debug { Vec::<u8>::new() }
const fn constant() -> usize { 2 }
fn sound() -> u8 { 4 }
fn main() {}
"#
        .into(),
    );
    let broken = [
        [("mark!(u8);", ""), ("let _ = 1;", "mark!(u16);")].as_slice(),
        &[("Vec::<u8>::new()", "Vec::new()"), ("{ 2 }", "{ String::from(\"\").len() }")],
    ];
    let folder = tempfile::tempdir().unwrap();
    let (_, _, built) = program.build(broken[0], "2021", folder.path());
    let errors = String::from_utf8(built.stderr).unwrap();
    assert!(
        errors.contains("`Marked` for type `u8`") && errors.contains("`Marked` for type `u16`"),
        "{errors}"
    );

    let (arms, weave, built) =
        program.build(&[broken[1], &[("{ 4 }", "{ 6 }")]].concat(), "2021", folder.path());
    let errors = String::from_utf8(built.stderr).unwrap();
    let places = errors.lines().filter_map(|line| {
        let mut numbers = line.strip_prefix("main.rs:")?.split(':').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    });
    let blamed: Vec<_> =
        places.flat_map(|(line, column)| weave.blame([(FILE, line, column)])).collect();
    assert_eq!(
        arms.iter().map(|arm| blamed.contains(&arm.number())).collect::<Vec<_>>(),
        [true, true, false],
        "{errors}"
    );
}

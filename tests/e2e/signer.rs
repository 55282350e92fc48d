//! An outside signer, played by `openssl`.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use crate::project::{Project, Run, arg};

const SIGN: &str = "openssl pkeyutl -sign -rawin -inkey token.pem -in \"$1\"";

/// Makes a key in the user's config folder, and gives its public half as PEM.
fn new_key(project: &Project, name: &str) -> String {
    let folder = project.outside("config/joulespec");
    fs::create_dir_all(&folder).unwrap();
    let openssl = |args: &[&str]| Run::of(Command::new("openssl").args(args).current_dir(&folder));
    openssl(&["genpkey", "-algorithm", "ed25519", "-out", name]).exits(0);
    openssl(&["pkey", "-pubout", "-in", name]).exits(0).stdout
}

/// Configures a shell script as the signer, with the message's file as `$1`.
fn configure(project: &Project, public_key: &str, script: &str, settings: &str) {
    let command = format!("[\"sh\", \"-c\", {script:?}, \"signer\", \"{{message}}\"]");
    let config =
        format!("[signer]\ncommand = {command}\npublic-key = {public_key:?}\n{settings}\n");
    let saved = format!("\u{feff}{}", config.replace('\n', " \r\n"));
    fs::write(project.outside("config/joulespec/config.toml"), saved).unwrap();
}

fn with_token() -> (Project, String) {
    let project = Project::conforming();
    let public_key = new_key(&project, "token.pem");
    (project, public_key)
}

#[test]
fn it_signs_a_whole_harvest_and_no_test_sees_its_secret() {
    let (project, public_key) = with_token();
    let script = format!("[ \"$TOKEN_PIN\" = 271828 ] && {SIGN}");
    configure(&project, &public_key, &script, "secret-env = [\"TOKEN_PIN\"]");
    let unseen = "fn caps() {\n        assert!(std::env::var(\"TOKEN_PIN\").is_err());";
    project.edit("src/lib.rs", "fn caps() {", unseen);
    let run = |args: &[&str]| Run::of(project.command(args).env("TOKEN_PIN", "271828")).exits(0);

    let (result, key) = (run(&["harvest", "--format", "json"]).json(), project.key());
    assert_eq!(result["keys"]["running"], key);
    run(&["verify", ".joulespec/receipt.cose", "--signer", &key]);
    run(&["ledger", "verify"]);
    let own = project.outside("config/joulespec/token.pem");
    assert_eq!(run(&["key", "--key", arg(&own)]).stdout.trim(), key);
    assert!(!project.outside("config/joulespec/key.pem").exists());
    let seen = run(&["work", "--", "sh", "-c", "env; cat /proc/$PPID/environ; true"]).stdout;
    assert!(seen.contains("PATH=") && !seen.contains("271828"));
}

#[test]
fn it_may_read_standard_input_and_answer_as_aws_kms_does() {
    let (project, pem) = with_token();
    let base64_der = pem.lines().nth(1).unwrap();
    let script = "cat > message; set -- message; ".to_owned() + SIGN + " | openssl base64";
    configure(&project, base64_der, &script, "");
    project.run(&["cite", "S1"]).exits(0);
    project.run(&["ledger", "verify"]).exits(0);
}

#[test]
fn a_signer_that_misbehaves_stores_nothing() {
    let (project, public_key) = with_token();
    new_key(&project, "other.pem");
    for (script, complaint) in [
        (&*SIGN.replace("token", "other"), "does not verify under ed25519:"),
        ("echo done", "printed 5 bytes that are not a signature"),
        ("echo \"refused $AWS_SECRET_ACCESS_KEY\" >&2; exit 3", "refused $AWS_SECRET_ACCESS_KEY"),
        ("sleep 600; true", "gave no signature within 2 s"),
    ] {
        let settings = if script.starts_with("sleep") { "timeout = 2" } else { "" };
        configure(&project, &public_key, script, settings);
        let mut cite = project.command(&["cite", "S1"]);
        let run = Run::of(cite.env("AWS_SECRET_ACCESS_KEY", "made-up")).exits(2).says(complaint);
        assert!(!run.stderr.contains("made-up") && project.records().is_empty());
    }
}

#[test]
fn a_receipt_past_its_limit_is_refused_until_a_key_file_seals_it() {
    let (project, public_key) = with_token();
    let clauses: String =
        (0..80).map(|n| format!("- **R{n}** It MUST handle case {n}.\n")).collect();
    project.write("SPEC.md", format!("# Cases\n\nHandles cases.\n\n{clauses}"));
    project.write("harvest.toml", "");
    let kms = format!("[ $(wc -c < \"$1\") -le 4096 ] && {SIGN}");
    for (settings, complaint) in [("", "AWS KMS signs 4096"), ("max-bytes = 4096", "at most 4096")]
    {
        configure(&project, &public_key, &kms, settings);
        project.run(&["harvest"]).exits(2).says(complaint).says("`receipt-key`");
    }

    new_key(&project, "receipts.pem");
    configure(&project, &public_key, &kms, "max-bytes = 4096\nreceipt-key = \"receipts.pem\"");
    project.run(&["cite", "R1"]).exits(0);
    let (keys, bundle) = (project.json(&["key"], 0), project.outside("evidence.bundle"));
    assert_eq!(project.json(&["export", arg(&bundle)], 0)["signer"], keys["receipt_key"]);
    let verify =
        |key: &str| project.run(&["verify", arg(&bundle), "--signer", keys[key].as_str().unwrap()]);
    verify("receipt_key").exits(0);
    verify("key").exits(1);
    assert_eq!(project.json(&["status"], 1)["keys"]["witnesses"][0], keys["key"]);
}

#[test]
fn a_mistake_in_the_config_never_means_another_key() {
    let (project, _) = with_token();
    let config =
        "[signer]\ncommand = \"aws kms sign\"\npublic-key = \"ed25519:00\"\nmax-byte = 1\n";
    fs::write(project.outside("config/joulespec/config.toml"), config).unwrap();
    let run = project.run(&["key"]).exits(2).says("config.toml:2").says("list of words");
    run.says("not a usable Ed25519 public key").says("did you mean `max-bytes`?");
    assert!(!project.outside("config/joulespec/key.pem").exists());
}

#[test]
fn a_repository_cannot_name_a_signer() {
    let project = Project::conforming();
    project.write("harvest.toml", "[signer]\ncommand = [\"true\"]\n");
    project.run(&["harvest"]).exits(2).says("unknown key `signer`");
}

//! The judge: when it is asked, what it is sent, and what its answer is worth.

use std::fs;

use serde_json::{Value, json};

use crate::criteria::outcomes;
use crate::endpoints::{Server, reply};
use crate::project::{Project, Run, clause};

const KEY: &str = "test-key-4f1c9a";
const MAPPING: &str = "\
bar = 'E1'

[[check]]
clause = 'S1'
judge.rubric = 'The log is only appended to.'
judge.evidence = [{ file = 'log.txt', lines = '2-3' }, { check = 2 }]

[[check]]
clause = 'S1'
grep = { path = 'notes.txt', pattern = 'append' }
";

fn project() -> Project {
    Project::new(&[
        ("SPEC.md", "# Log\n\n- **S1** The log MUST keep its history.\n"),
        ("harvest.toml", MAPPING),
        ("log.txt", "undeclared\r\nopen(append)\r\nwrite()\r\nundeclared\r\n"),
        ("notes.txt", "undeclared\nwe append\n"),
    ])
}

fn configure(project: &Project, keys: &str) {
    let folder = project.outside("config/joulespec");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.toml"), format!("[judge]\nmodel = 'tiny'\n{keys}\n")).unwrap();
}

fn judged_by(replies: &[String]) -> (Project, Server) {
    let (project, server) = (project(), Server::start(replies));
    configure(&project, &format!("endpoint = '{}/v1/'", server.url));
    (project, server)
}

fn says(verdict: &str, confidence: f64) -> String {
    let answer = json!({ "verdict": verdict, "confidence": confidence, "reason": "Because." });
    reply(
        "200 OK",
        &json!({ "choices": [{ "message": { "content": answer.to_string() } }] }).to_string(),
    )
}

/// Harvests with an API key, and requires that it was left nowhere.
#[track_caller]
fn harvest(project: &Project, status: i32) -> Value {
    let mut command = project.command(&["harvest", "--format", "json"]);
    let run = Run::of(command.env("JOULESPEC_JUDGE_KEY", KEY)).exits(status);
    let files = project.records().into_iter().chain([project.path(".joulespec/ledger.jsonl")]);
    let stored = files.map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned());
    assert!(!stored.chain([format!("{run:?}")]).any(|text| text.contains(KEY)));
    run.json()
}

#[test]
fn a_pass_is_a_review_of_exactly_the_declared_evidence() {
    let (project, server) = judged_by(&[says("pass", 0.9)]);
    let result = harvest(&project, 0);
    let [(head, body)] = &server.requests()[..] else { panic!("not one request") };
    assert!(
        head.starts_with("POST /v1/chat/completions ") && head.contains(&format!("Bearer {KEY}"))
    );
    let body: Value = serde_json::from_str(body).unwrap();
    let question = body["messages"][1]["content"].as_str().unwrap();
    let mark = question.rsplit(' ').next().unwrap();
    let expected = "Rubric:\nThe log is only appended to.\n\n\
        BEGIN EVIDENCE # \"log.txt:2-3\"\nopen(append)\nwrite()\nEND EVIDENCE #\n\n\
        BEGIN EVIDENCE # \"output of `grep /append/ in notes.txt`\"\n\
        The check passed.\nnotes.txt:2: we append\nEND EVIDENCE #";
    assert_eq!((question.replace(mark, "#").as_str(), &body["model"]), (expected, &"tiny".into()));

    let entry = clause(&result, "S1");
    assert_eq!([&entry["witnesses"][1]["means"], &entry["witnesses"][1]["grade"]], ["judge", "E1"]);
    let (judge, ledger) = (&entry["checks"][0], project.read(".joulespec/ledger.jsonl"));
    assert_eq!(
        judge["model"],
        json!({ "name": "tiny", "confidence_ppm": 900_000, "reason": "Because." })
    );
    assert!(
        ledger.contains(judge["exhibits"][0]["digest"].as_str().unwrap())
            && ledger.contains("900000")
    );

    harvest(&project, 0);
    assert_eq!(server.requests().len(), 0);
    project.edit("notes.txt", "we", "all");
    harvest(&project, 0);
    assert!(server.requests()[0].1.contains("all append"));
}

#[test]
fn the_judge_is_not_asked_after_a_failure_or_without_its_evidence() {
    let (project, server) = judged_by(&[says("pass", 1.0)]);
    project.write("log.txt", "short\n");
    assert_eq!(outcomes(&harvest(&project, 1), "S1"), ["not-run", "passed"]);
    project.write("notes.txt", "");
    assert_eq!(outcomes(&harvest(&project, 1), "S1"), ["skipped", "failed"]);
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_judge_that_does_not_decide_leaves_the_other_evidence_standing() {
    let undecided = |project: &Project| {
        let result = harvest(project, 1);
        assert_eq!(outcomes(&result, "S1"), ["not-run", "passed"]);
        let entry = clause(&result, "S1");
        assert_eq!((&entry["grade"], entry["witnesses"].get(1)), (&"E2".into(), None));
    };
    undecided(&project());
    let (project, server) = judged_by(&[]);
    let refusal = reply("401 Unauthorized", &format!("{KEY} is wrong"));
    for answer in [says("unverifiable", 1.0), says("pass", 0.5), says("maybe", 1.0), refusal] {
        server.answer(&[answer]);
        undecided(&project);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_fail_is_asked_for_once_and_stands_until_the_judge_passes() {
    let (project, server) =
        judged_by(&[says("fail", 0.9), says("unverifiable", 0.9), says("pass", 0.9)]);
    for expected in ["failed", "not-run"] {
        let result = harvest(&project, 1);
        assert_eq!(
            (outcomes(&result, "S1")[0], clause(&result, "S1").get("grade")),
            (expected, None)
        );
        assert_eq!(server.requests().len(), 1);
    }
    harvest(&project, 0);
}

#[test]
fn a_busy_or_silent_endpoint_is_retried_a_bounded_number_of_times() {
    let busy = |status| reply(&format!("{status} Busy\r\nretry-after: 0"), "");
    let (project, server) = judged_by(&[busy(503)]);
    harvest(&project, 1);
    assert_eq!(server.requests().len(), 3);

    configure(&project, &format!("endpoint = '{}'\ntimeout = 0.2\nretries = 0", server.url));
    server.answer(&[String::new()]);
    assert!(harvest(&project, 1).to_string().contains("timeout"));

    configure(&project, &format!("endpoint = '{}'", server.url));
    server.answer(&[busy(429), reply("400 Bad", "no response_format here"), says("pass", 0.9)]);
    harvest(&project, 0);
    assert!(!server.requests().pop().unwrap().1.contains("response_format"));
}

#[cfg(unix)]
#[test]
fn a_command_can_judge_and_no_child_sees_the_key() {
    let project = project();
    project.edit("harvest.toml", "{ check = 2 }", "{ command = ['env'] }");
    let script = r#"cat > seen; env >> seen; echo "{\"verdict\": \"pass\", \"confidence\": 1}""#;
    configure(&project, &format!("command = ['sh', '-c', '{script}']"));
    harvest(&project, 0);
    let seen = fs::read_to_string(project.outside("config/joulespec/seen")).unwrap();
    assert!(seen.contains("output of `env`") && seen.contains("NO_COLOR=1") && !seen.contains(KEY));
}

#[test]
fn a_repository_cannot_say_where_evidence_goes() {
    let project = project();
    project.write("harvest.toml", format!("{MAPPING}[judge]\nendpoint = 'http://127.0.0.1:1'\n"));
    project.run(&["status"]).exits(2).says("unknown key `judge`");
}

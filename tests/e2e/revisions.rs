//! What edits of the specification cost: the lock, `drift` and `accept`.

use serde_json::{Value, json};

use crate::project::{MAPPING, Project, SPEC, clause, flags};

/// Each clause's label, test and outcome, with `reused` for a pass that was not run again.
fn checks(result: &Value) -> Vec<String> {
    let describe = |clause: &Value| {
        let check = &clause["checks"][0];
        let outcome = if check["reused"] == true { &json!("reused") } else { &check["outcome"] };
        [&clause["label"], &check["name"], outcome].map(|text| text.as_str().unwrap()).join(" ")
    };
    result["clauses"].as_array().unwrap().iter().map(describe).collect()
}

fn swapped(text: &str) -> String {
    text.replace("S1", "S0").replace("S2", "S1").replace("S0", "S2")
}

fn labels<'a>(drift: &'a Value, class: &str) -> Vec<&'a str> {
    drift[class].as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()).collect()
}

#[test]
fn reflowing_swapping_and_relabelling_cost_nothing() {
    let project = Project::conforming();
    let first = project.json(&["harvest"], 0);
    project.write("SPEC.md", SPEC.replace("MUST be", "MUST\n  be").replace('\n', "\r\n"));
    project.write("harvest.lock", project.read("harvest.lock").replace('\n', "\r\n"));
    assert_eq!(project.json(&["harvest", "--locked"], 0)["spec"], first["spec"]);

    project.write("SPEC.md", swapped(SPEC));
    assert_eq!(labels(&project.json(&["drift", "--exit-code"], 0), "relabelled"), ["S2", "S1"]);
    project.run(&["harvest", "--locked"]).exits(2).says("outdated");
    let kept = ["S2 tests::caps reused", "S1 tests::raises reused"];
    project.run(&["status"]).exits(0).says("was S1 and is now S2");
    assert_eq!(checks(&project.json(&["harvest"], 0)), kept);
    project.write("harvest.toml", swapped(MAPPING));
    assert_eq!(checks(&project.json(&["harvest"], 0)), kept);

    project.edit("SPEC.md", "S2", "R9");
    project.write("SPEC.md", project.read("SPEC.md") + "- **S2** It MUST be quick.\n");
    let drift = project.json(&["drift"], 0);
    assert_eq!((labels(&drift, "added"), &drift["invalidated"]), (vec!["S2"], &json!([])));
    let reused_label = project.json(&["harvest"], 1);
    assert_eq!(
        (&clause(&reused_label, "R9")["grade"], &clause(&reused_label, "S2")["checks"]),
        (&json!("E3"), &json!([]))
    );
}

#[test]
fn a_rewording_costs_that_clause_alone_until_it_is_accepted() {
    let project = Project::conforming();
    project.json(&["harvest"], 0);
    project.commit();
    let old_lock = project.read("harvest.lock");
    project.edit("SPEC.md", "at most 64", "at most 32");
    let suspect = ["S1 tests::caps suspect", "S2 tests::raises reused"];
    for _ in 0..2 {
        let result = project.json(&["harvest"], 1);
        assert_eq!(
            (checks(&result), flags(&result)),
            (suspect.map(String::from).into(), vec!["unbound"])
        );
        assert_eq!(labels(&project.json(&["drift"], 0), "reworded"), ["S1"]);
    }
    project.run(&["harvest"]).says("[-64.-]{+32.+}").says("cargo joulespec accept S1");
    project.run(&["drift", "HEAD", "--exit-code"]).exits(1).says("[-64.-]{+32.+}");
    project.json(&["harvest", "S2"], 0);

    project.remove("harvest.lock");
    assert_eq!(
        checks(&project.json(&["harvest"], 1)),
        suspect,
        "deleting the lock accepts nothing"
    );
    project.write("harvest.lock", old_lock);
    project.run(&["accept", "S7"]).exits(2);
    project.run(&["accept", "S2"]).exits(0).says("nothing to accept");
    project.run(&["accept", "S1"]).exits(0).says("Accepted");
    let accepted = project.json(&["harvest", "--locked"], 0);
    assert_eq!(checks(&accepted), ["S1 tests::caps passed", "S2 tests::raises reused"]);
    assert_eq!(accepted["set_aside"][0]["reason"], "retired");
    assert_eq!(project.json(&["drift"], 0)["editorial"], true);

    project.remove("harvest.lock");
    assert_eq!(
        project.json(&["harvest"], 0)["spec"],
        accepted["spec"],
        "nor does it lose anything"
    );
}

#[test]
fn a_rewording_is_suspect_on_a_fresh_checkout_whatever_else_is_edited() {
    let author = Project::conforming();
    author.run(&["accept", "--all"]).exits(0);
    author.write(".gitignore", ".joulespec\n");
    author.edit("SPEC.md", "at most 64", "at most 32");
    author.commit();
    let ci = author.clone_repository();
    ci.run(&["harvest", "--locked"]).exits(2);
    ci.edit("harvest.toml", "tests::caps", "tests::renamed");
    ci.edit("harvest.toml", "min(65)", "min(66)");
    assert_eq!(checks(&ci.json(&["harvest", "S1"], 1))[0], "S1 tests::renamed suspect");
    assert_eq!(checks(&ci.json(&["harvest", "S1", "--locked"], 1))[0], "S1 tests::renamed suspect");
}

#[test]
fn a_removed_clause_is_flagged_until_it_is_accepted() {
    let project = Project::conforming();
    project.json(&["harvest"], 0);
    project.edit("SPEC.md", "- **S2** A raised number MUST be at least 8.\n", "");
    project.run(&["harvest"]).exits(2).says("it has left the specification");
    assert_eq!(labels(&project.json(&["drift"], 0), "removed"), ["S2"]);
    project.write("harvest.toml", &MAPPING[..MAPPING.rfind("[[check]]").unwrap()]);
    assert_eq!(flags(&project.json(&["harvest"], 1)), ["unbound"]);
    project.run(&["accept", "S2"]).exits(0).says("Retired");
    assert_eq!(checks(&project.json(&["harvest", "--locked"], 0)), ["S1 tests::caps reused"]);
}

#[test]
fn another_branchs_records_are_set_aside_and_count_again_on_return() {
    let project = Project::conforming();
    project.write(".gitignore", "/target\n.joulespec\n");
    project.json(&["harvest"], 0);
    project.commit();
    project.git(&["checkout", "-q", "-b", "topic"]);
    project.edit("SPEC.md", "at most 64", "no more than 64");
    project.run(&["accept", "--all"]).exits(0);
    project.json(&["harvest"], 0);
    project.commit();

    project.git(&["checkout", "-q", "main"]);
    let main = project.json(&["harvest", "--locked"], 0);
    assert_eq!(checks(&main), ["S1 tests::caps reused", "S2 tests::raises reused"]);
    assert_eq!(main["set_aside"][0]["reason"], "other-branch");
    project.run(&["prune"]).exits(0);
    project.git(&["checkout", "-q", "topic"]);
    assert_eq!(checks(&project.json(&["harvest", "--locked"], 0)), checks(&main));
}

#[test]
fn a_conflicted_or_edited_lock_is_refused_and_left_alone() {
    let project = Project::conforming();
    project.run(&["accept", "--all"]).exits(0);
    let lock = project.read("harvest.lock");
    let conflicted = format!("<<<<<<< HEAD\n{lock}=======\n{lock}>>>>>>> topic\n");
    project.write("harvest.lock", &conflicted);
    project.run(&["harvest"]).exits(2).says("take either side");
    assert_eq!(project.read("harvest.lock"), conflicted);
    project.write("harvest.lock", lock.replace("at most 64", "at most 32"));
    project.run(&["status"]).exits(2).says("signature does not match");
}

//! `cite` and `review`: a person's signed word on a clause.

use anyhow::Context;
use serde::Serialize;

use super::options::Output;
use super::{Exit, Invocation};
use crate::project::Evidence;
use crate::report::text::row;
use crate::standard::{
    self, Address, Citation, Grade, Means, PublicKey, Review, Shortfall, Signed, Witness,
    next_sequence,
};

#[derive(clap::Args)]
pub struct Args {
    /// The clause's label
    clause: String,
    /// What you have to say, signed with it
    #[arg(long, short = 'm', value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    word: Args,
    /// Sign that the clause's proofs state it, which lets another party's harvest reach E4
    #[arg(long, conflicts_with = "note")]
    formalization: bool,
}

#[derive(Serialize)]
struct Outcome<'a> {
    label: &'a str,
    obligation: Address,
    witness: Address,
    signer: PublicKey,
    means: Means,
    /// Absent while the witness does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<Grade>,
}

pub fn cite(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let citation = Citation { note: args.note.clone() };
    testify(&args, citation.into(), invocation)
}

pub fn review(args: ReviewArgs, invocation: &Invocation) -> anyhow::Result<Exit> {
    let ReviewArgs { word: args, formalization } = args;
    if formalization {
        return super::cross_check::run(&args.clause, args.output, invocation);
    }
    let review = Review { note: args.note.clone(), ..Review::default() };
    testify(&args, review.into(), invocation)
}

fn testify(args: &Args, word: standard::Evidence, invocation: &Invocation) -> anyhow::Result<Exit> {
    let (project, label) = (invocation.project()?, std::slice::from_ref(&args.clause));
    project.select(label)?;
    let signer = invocation.signer()?;
    let (session, mut scribe) = invocation.write(project, &*signer, false)?;
    let position = session.project.select(label)?.pop_first().context("no clause was named")?;
    let obligation = session.revision().obligations()[position];
    let mut evidence = Evidence::gather(&session, session.project.bar(), invocation.secrets())?;
    let (inputs, means) = (&evidence.inputs, word.means());
    // What a person read cannot be observed, so their word is bound to the whole checkout.
    let witness = Witness {
        sequence: next_sequence(&inputs.records),
        ..Witness::new(session.spec(), obligation, inputs.state.checkout_address(), word)
    };
    let witness = scribe.record(Signed::sign(witness, &*signer)?, Some(obligation))?;
    evidence.absorb(&mut scribe);

    let verdict = evidence.inputs.evaluate()?;
    let clause = &verdict.clauses[position];
    let counted = clause.counted.iter().find(|counted| counted.address == witness);
    let caveat = match counted {
        _ if !clause.kind.is_owed() => {
            Some("this is a non-goal: evidence that it was built raises a flag")
        }
        None => Some("it does not count until a harvest of this clause passes"),
        Some(counted) => (counted.shortfall == Some(Shortfall::NoSecondParty)).then_some(
            "this key cited the clause or worked on it, so its review counts as a citation",
        ),
    };
    caveat.into_iter().for_each(|caveat| invocation.shell.warn(caveat));
    let grade = counted.filter(|_| clause.kind.is_owed()).map(|counted| counted.grade);
    let outcome = Outcome {
        label: &clause.label,
        obligation,
        witness,
        signer: signer.public_key(),
        means,
        grade,
    };
    let worth = grade.map(|grade| format!(": {grade} {}", grade.name())).unwrap_or_default();
    invocation.emit(
        args.output,
        &outcome,
        row("Signed", &format!("a {means} of {}{worth}", clause.label)),
    )?;
    Ok(Exit::PASSED)
}

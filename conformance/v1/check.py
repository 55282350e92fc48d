#!/usr/bin/env python3
"""Checks the vectors, or one receipt, with a stack that shares no code with the Rust one.

    check.py                                every vector
    check.py RECEIPT --signer ed25519:HEX   one receipt

It covers encodings, addresses, signatures, seals and the ledger. It does not grade evidence.
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path

import cbor2
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pycose.algorithms import EdDSA
from pycose.headers import KID, Algorithm
from pycose.keys import OKPKey
from pycose.keys.curves import Ed25519
from pycose.messages import Sign1Message

IDENTITY_POINT = b"\x01" + bytes(31)
RECORD_KINDS = {"revision", "witness", "work", "setback", "cross-check", "footprint"}


class Refused(Exception):
    """Carries the name that the vectors give to a refusal."""


def require(condition, refusal):
    if not condition:
        raise Refused(refusal)


def encode(value):
    # cbor2 sorts keys by length first, which for text keys is the order of RFC 8949 §4.2.1.
    return cbor2.dumps(value, canonical=True)


def decode(data):
    try:
        value = cbor2.loads(data)
    except cbor2.CBORDecodeEOF as error:
        raise Refused("truncated") from error
    except cbor2.CBORDecodeError as error:
        raise Refused("malformed") from error
    require(in_core(value), "malformed")
    require(encode(value) == data, "not-canonical")
    return value


def in_core(value):
    """The canonical core has no nulls and no floats."""
    if isinstance(value, cbor2.CBORTag):
        return in_core(value.value)
    if isinstance(value, dict):
        return all(map(in_core, value.values()))
    if isinstance(value, list):
        return all(map(in_core, value))
    return isinstance(value, (int, str, bytes))


def address(value):
    return hashlib.sha256(encode(value)).digest()


def digits(written):
    return bytes.fromhex(written.rpartition(":")[2])


def obligation(clause):
    return address({"kind": clause["kind"], "text": clause["text"]})


def verify_signed(kind, signed):
    """Returns the document's address."""
    body = signed["body"]
    own = address(body | {field: signed[field] for field in ("profile", "alg", "author")})
    if kind == "revision":
        preimage = own + body.get("parent", b"")
    elif kind == "witness":
        preimage = own + body["spec"] + body["obligation"] + body["artifact"]
        proof = body["evidence"].get("checked", {}).get("proof", {})
        if "cross_check" in proof:
            verify_signed("cross-check", proof["cross_check"])
    else:
        preimage = f"joulespec/1 {kind}\0".encode() + own
    require(signed["author"] != IDENTITY_POINT, "unusable-key")
    try:
        Ed25519PublicKey.from_public_bytes(signed["author"]).verify(signed["signature"], preimage)
    except InvalidSignature as error:
        raise Refused("bad-signature") from error
    return own


def verify_record(record):
    ((kind, document),) = record.items()
    require(kind in RECORD_KINDS, "malformed")
    return address(document) if kind == "footprint" else verify_signed(kind, document)


def verify_receipt(data, signer):
    """Returns the payload."""
    envelope = decode(data)
    require(isinstance(envelope, cbor2.CBORTag) and envelope.tag == 18, "not-canonical")
    protected, unprotected, _, _ = envelope.value
    require(unprotected == {}, "not-canonical")
    require(protected == encode({1: -8, 4: signer}), "unknown-signer")
    message = Sign1Message.decode(data)
    message.key = OKPKey(crv=Ed25519, x=signer)
    require(message.verify_signature(), "bad-signature")
    return decode(message.payload)


def input_address(record):
    try:
        return verify_record(record)
    except Refused:
        return address(record)


def verify_bundle(bundle, signer):
    """Returns the receipt's payload, once it is shown to bind the bundle's contents."""
    receipt, inputs = verify_receipt(bundle["receipt"], signer), bundle["inputs"]
    state = inputs["state"]
    checkout = address(state["checkout"])
    records = sorted(set(map(input_address, inputs["records"])))
    derived = {
        "spec": verify_signed("revision", inputs["spec"]),
        "artifact": address([checkout, state["extra"]]) if state["extra"] else checkout,
        "inputs": address([records, state["implied"], inputs["context"]]),
    }
    require(all(receipt[field] == derived[field] for field in derived), "not-derived")
    stated = [obligation(clause) for clause in inputs["spec"]["body"]["clauses"]]
    require(stated == [clause["obligation"] for clause in receipt["clauses"]], "not-derived")

    previous = None
    for index, entry in enumerate(bundle["ledger"]):
        link = entry["body"]["index"], entry["body"].get("previous")
        require(link == (index, previous), "bad-ledger")
        previous = verify_signed("ledger-entry", entry)
    head = previous and {"entries": len(bundle["ledger"]), "hash": previous}
    require(head == receipt.get("ledger"), "bad-ledger")
    return receipt


def check_specification(vector):
    clauses = vector["clauses"]
    obligations = [obligation(clause) for clause in clauses]
    require(clauses, "no-clauses")
    require(vector["intent"].strip(), "empty-intent")
    require(all(clause["label"].strip() for clause in clauses), "empty-label")
    require(all(clause["text"].strip() for clause in clauses), "empty-clause")
    require(len({clause["label"] for clause in clauses}) == len(clauses), "duplicate-label")
    require(len(set(obligations)) == len(clauses), "duplicate-obligation")
    require(obligations == list(map(digits, vector.get("obligations", []))), "other obligations")


def check_drift(vector):
    earlier, later = (
        {obligation(clause): clause["label"] for clause in vector[side]}
        for side in ("earlier", "later")
    )
    gone = [label for key, label in earlier.items() if key not in later]
    found = {}
    for key, label in later.items():
        if key in earlier:
            name = "kept" if earlier[key] == label else "relabelled"
        else:
            name = "reworded" if label in gone else "added"
        found.setdefault(name, []).append(label)
    for label in gone:
        if label not in found.get("reworded", []):
            found.setdefault("removed", []).append(label)
    require(found == vector["expect"], "another partition")


def check_record(vector):
    found = verify_record(decode(bytes.fromhex(vector["hex"])))
    require(found == digits(vector.get("address", "")), "another address")


def check_evaluation(vector):
    key = OKPKey(crv=Ed25519, d=bytes.fromhex(vector["seed"]))
    bundle = decode(bytes.fromhex(vector["hex"]))
    signer = decode(decode(bundle["receipt"]).value[0])[4]
    receipt = verify_bundle(bundle, signer)
    for field in ("conformant", "grade", "attestation"):
        require(receipt.get(field) == vector["expect"].get(field), f"another {field}")
    message = Sign1Message(phdr={Algorithm: EdDSA, KID: signer}, payload=encode(receipt), key=key)
    require(message.encode() == bundle["receipt"], "pycose seals other bytes")


def check_receipt(vector):
    verify_receipt(bytes.fromhex(vector["hex"]), digits(vector["signer"]))


def check_bundle(vector):
    verify_bundle(decode(bytes.fromhex(vector["hex"])), digits(vector["signer"]))


CHECKS = {
    "specification": check_specification,
    "drift": check_drift,
    "record": check_record,
    "evaluation": check_evaluation,
    "receipt": check_receipt,
    "bundle": check_bundle,
}


def check_vectors():
    paths = sorted((Path(__file__).parent / "vectors").glob("*.json"))
    failures = 0
    for path in paths:
        vector = json.loads(path.read_text(encoding="utf-8"))
        refusal = None
        try:
            CHECKS[vector["type"]](vector)
        except Refused as error:
            refusal = str(error)
        if refusal != vector.get("refusal"):
            failures += 1
            print(f"{path.stem}: expected refusal {vector.get('refusal')}, found {refusal}")
    print(f"{len(paths) - failures} of {len(paths)} vectors agree")
    return 0 if paths and not failures else 1


def check_receipt_file(path, signer):
    try:
        receipt = verify_receipt(path.read_bytes(), signer)
    except (Refused, OSError, TypeError, ValueError) as error:
        print(f"{path} does not verify: {error}", file=sys.stderr)
        return 1
    grade, conformant = receipt.get("grade", "none"), str(receipt["conformant"]).lower()
    print(f"{path} verifies: grade {grade}, conformant {conformant}")
    return 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("receipt", nargs="?", type=Path)
    parser.add_argument("--signer", type=digits, metavar="ed25519:HEX")
    arguments = parser.parse_args()
    if (arguments.receipt is None) != (arguments.signer is None):
        parser.error("a receipt and --signer go together")
    if arguments.receipt is None:
        return check_vectors()
    return check_receipt_file(arguments.receipt, arguments.signer)


if __name__ == "__main__":
    sys.exit(main())

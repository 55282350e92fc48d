# Shows the protocol of a judge command: a request on standard input, an answer on standard output.
# It understands nothing, and only looks for one phrase in the request.
if grep -q 'is cut to 40'; then
    echo '{"verdict": "pass", "confidence": 1, "reason": "The request holds the phrase: is cut to 40."}'
else
    echo '{"verdict": "unverifiable", "confidence": 1, "reason": "A stand-in cannot judge this."}'
fi

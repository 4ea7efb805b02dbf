"""Choosing a profile and its two ports. Where there is a choice, the person makes it."""

from lattices.core.host.patterns import found
from lattices.core.pad.midi.messages import Listing, Match, Search, Trouble


def survey(search: Search, inputs: list[str], outputs: list[str]) -> Listing:
    # A port that the person named need not fit the patterns of a profile that they named too.
    free = len(search.candidates) == 1
    matches = [
        Match(
            each.id,
            _fitting(inputs, each.inputs, search.input, free),
            _fitting(outputs, each.outputs, search.output, free),
        )
        for each in search.candidates
    ]
    return Listing(inputs, outputs, [each for each in matches if each.inputs and each.outputs])


def _fitting(ports: list[str], patterns: list[str], named: str | None, free: bool) -> list[str]:
    if named:
        ports = [named] if named in ports else [each for each in ports if named.casefold() in each.casefold()]
    for pattern in patterns:
        if fitting := [each for each in ports if found(pattern, each)]:
            return fitting
    return ports if named and free else []


def choose(listing: Listing) -> Match | Trouble:
    if not listing.matches:
        seen = f"the inputs are {_quoted(listing.inputs)}" if listing.inputs else "there is no MIDI input"
        hint = "Plug it in. For a port with another name, give --profile with --input and --output."
        return Trouble("pad_not_found", f"No pad was found: {seen}.", hint)
    if len(listing.matches) > 1:
        profiles = _quoted([each.profile for each in listing.matches])
        return Trouble("ambiguous_profile", f"Several profiles fit the ports: {profiles}.", "Choose with --profile.")
    match = listing.matches[0]
    for side, ports in (("input", match.inputs), ("output", match.outputs)):
        if len(ports) > 1:
            message = f"Several MIDI {side}s fit {match.profile}: {_quoted(ports)}."
            return Trouble("ambiguous_port", message, "Choose with --input and --output.")
    return match


def _quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names[:12])) + ", …" * (len(names) > 12)

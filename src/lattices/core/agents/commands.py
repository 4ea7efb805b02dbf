"""The words that give a harness its first prompt, or take up its conversation again."""

from lattices.core.agents.harnesses import Harness

#: The flags that say what an agent is and may do, and so hold for the same conversation later.
_WITH_VALUE = {
    "claude": "--model --effort --agent --permission-mode --settings --append-system-prompt --plugin-dir",
    "codex": "-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval --enable --disable --add-dir"
    " --local-provider",
}
_WITH_VALUES = {
    "claude": "--add-dir --mcp-config --tools --allowedTools --allowed-tools --disallowedTools --disallowed-tools",
    "codex": "",
}
_ALONE = {
    "claude": "--strict-mcp-config --dangerously-skip-permissions",
    "codex": "--oss --search --no-alt-screen --dangerously-bypass-hook-trust"
    " --dangerously-bypass-approvals-and-sandbox",
}


def prompting(prompt: str, asker: str | None) -> list[str]:
    """A harness takes some words for its subcommands, and runs what follows a `!` without asking."""
    if asker:
        prompt = f"A task from {asker}:\n\n{prompt}"
    elif prompt.startswith(("!", "-")):
        prompt = f"Task: {prompt}"
    return ["--", prompt if " " in prompt else f"{prompt} "]


def resuming(harness: Harness, conversation: str) -> list[str]:
    return [f"--resume={conversation}"] if harness == "claude" else ["resume", "--", conversation]


def lasting(harness: Harness, words: list[str]) -> list[str]:
    """Of an agent's arguments, those to resume it with. A prompt is not among them."""
    one, many, alone = (each[harness].split() for each in (_WITH_VALUE, _WITH_VALUES, _ALONE))
    kept, taking = [], ""
    for word in words[: words.index("--")] if "--" in words else words:
        flag, joined, _ = word.partition("=")
        if taking in one or (taking in many and not word.startswith("-")):
            kept.append(word)
            taking = taking if taking in many else ""
        elif flag in (*one, *many, *alone):
            kept.append(word)
            taking = "" if joined else flag
        else:
            taking = ""
    return kept

"""The words that mean something whatever is open. Each is a regular expression, and the longest match wins."""

from typing import Literal

Kind = Literal["word", "filler", "break", "act", "manner", "place", "display", "space", "noun", "mark", "relation"]

_CARDINALS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINALS = ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
NUMBERS = {word: number for words in (_CARDINALS, _ORDINALS) for number, word in enumerate(words)}
#: What a transcript has for a number.
NUMBERS |= {"won": 1, "to": 2, "too": 2, "for": 4, "twice": 2}

_NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_CARDINALS)}|(?:won|too?|for)(?= ,|$))"
_NTH = rf"(?:\d{{1,2}}(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})"
_SCREEN = "(?:monitor|screen|display)"
_SPACE = "(?:work ?space|virtual desktop|desktop|space|ws)"
_NOT_A_SCREEN = rf"(?! (?:\w+ ){{0,2}}(?:{_SCREEN}|{_SPACE}))"

#: By kind and meaning. An act leads its clause; a manner is an act that may also follow what it is about.
VOCABULARY: dict[Kind, dict[str, str]] = {
    "break": {
        "and": ",|and|plus|as well as",
        "then": "then|after that|afterwards|while|but",
        "with": "with",
        "correction": "no(?: ,)? wait|wait(?: ,)? no|no|wait|i meant?|actually|sorry|or rather|never ?mind|make that",
    },
    "act": {
        "put": "put|move|place|snap|send|throw|stick|dock|push|shove|drag|position|make|set|shift|toss|slide|pop|pin"
        "|give|have|get|bring|park|resize|pull|chuck|drop|putting|moving|placing|sending|warp",
        "focus": "focus|raise|activate|show|see|view|look at|select|(?:bring|pull) up|take me|get me"
        "|(?:go|jump|head|change|flip|get|move|hop|return|come)(?: back| over)? to|back to|time for|enter"
        "|gimme|unhide|unminimi[sz]e|restore|alt tab to|apply|use",
        "switch": "switch|switching|flip",
        "open": "open|launch|start|run|boot|load|resume|(?:fire|spin) up|work(?:ing)? on|attach|opening|reopen|spawn",
        "kill": "kill(?: off)?|nuke|destroy|stop|end|terminate|shut ?down|shut|tear down",
        "close": "close|quit|exit|leave|turn off|get out of",
        "hide": "hide|minimi[sz]e|iconify|stash|tuck|hiding|dismiss",
        "swap": "(?:swap|exchange|switch) (?:the )?(?:positions?|places) of|swap|exchange|trade(?= .+ (?:and|with) )",
        "tile": "tile",
        "arrange": "arrange|rearrange|distribute|organi[sz]e|tidy|clean|spread|lay out|line up|sort out|balance"
        "|even out|declutter|auto (?:arrange|tile)|line(?= (?:them|everything) )",
        "highlight": "highlight|flash|point (?:to|at|out)|locate|find|(?:is )?(?:lost|gone|missing)|disappeared"
        "|where(?: the (?:hell|heck)| on earth)?(?:s| is| did| has)?|(?:cant|cannot|can not) (?:find|see)"
        "|which (?:one|window) is(?! (?:open|running|active|focused))",
        "summon": "summon|fetch|recenter",
        "list": "list|ls|enumerate|what(?:s| is| are)?|which|how many|any|is (?:there )?anything",
        "scan": "scan|rescan|(?:run )?ocr|read(?: whats| what is)?|what does (?:the|my) screen say",
        "undo": "undo(?: what (?:you|i) (?:just )?did)?|revert|roll back|(?:scratch|reverse) that|(?:ctrl|control) z"
        "|(?:put|take|move|change) (?:it|that|them|those|everything) back"
        "(?: (?:where|how|the way) (?:it was|they were))?",
    },
    "manner": {
        "arrange": "grid|evenly|equally",
        "pair": "side by side|next to each other|split(?: screen| view)?|50 50|half and half",
        "pile": "on top of each other|one above the other|stacked|stack(?= (?:the |my )?[^ ]+ and )",
        "hide": "out of (?:the way|my way|sight)|away|disappear",
        "swap": "(?:trade|swap|switch|change) (?:places|sides|positions)",
        "focus": "(?:to the |in )?(?:front|foreground)|forward",
        "running": "running|going|are (?:active|alive|visible)",
        "solo": "solo|zen|focus mode|only show|show (?:me )?only",
    },
    "place": {
        "left": "left|leftmost",
        "right": "right|the w?rite|rightmost",
        "top": "top|upper|up top",
        "bottom": "bottom|lower",
        "center": "cent(?:er|re)(?:e?d)?|middle",
        "maximize": "maximi[sz]ed?|max|full ?screen|full size|(?:whole|entire) screen|fill (?:up )?(?:the|my) screen"
        "|as (?:big|large) as (?:possible|it goes)",
        "half": "(?:one )?half|1 2",
        "third": "(?:one |1 )?third|1 3",
        "two-thirds": "(?:two|2) thirds?|2 3",
        "quarter": "(?:one )?quarter|fourth|quadrant|1 4",
    },
    "display": {
        "": rf"{_SCREEN} (?:number )?{_NUMBER}"
        rf"|(?:{_NTH}|other|next|main|primary|secondary|left|right)(?: hand)? {_SCREEN}"
    },
    "space": {"": rf"{_SPACE} (?:number )?{_NUMBER}|(?:{_NTH}|next|previous) {_SPACE}"},
    "relation": {
        "left": rf"next to|beside|alongside|left of{_NOT_A_SCREEN}",
        "right": rf"right of{_NOT_A_SCREEN}",
        "top": "above",
        "bottom": "below|under|underneath|beneath",
    },
    "noun": {
        "layer": "layers?|layout|arrangement|mode|setup",
        "project": "project|repo|repository",
        "session": "(?:tmux )?session",
        "sessions": "(?:(?:open|active|live) )?(?:tmux )?sessions|projects|in tmux",
        "window": "window|app|application",
        "windows": "(?:open |visible )?(?:windows|apps|applications|programs)|everything|mess|things",
        "mouse": "mouse|cursor|pointer",
    },
    "mark": {
        "it": "it|them",
        "this": "this(?: one)?|that(?: one)?|current|active|focused",
        "all": "all|every|both|these",
        "other": "other",
        "new": "new|another|fresh",
        "doubt": "dont|do not|not|never|or|except|unless|if|without|instead of|is(?! ,|$)|was|why|how|when|did|does"
        "|later|(?:should|shall) (?:i|we)",
    },
    "filler": {
        "": "the|a|an|my|me|i|id|you|please|thanks|thank you|can|could|would|will|should|like|want|wanna|need|to|on"
        "|onto|in|into|at|of|for|over|up|out|down|back|um+|uh+|er+|hm+|oh|ok|okay|so|hey|now|just|also|too|lets|let"
        "|go|goes|go ahead and|take|takes|taking|fill|be|side|hand|corner|edge|part|far|screen|desktop|desk|between"
        "|around|oops|whoops|right (?:now|away)|all ?right|lattices|there|here|are|do|currently|quickly|again|across"
        "|kindly|yeah|well|real quick|tell me|is|am|im|ive|got|gonna|lemme|help me|pls|plz|thx|cheers|hi|hello|yo"
        "|maybe|perhaps|i think|(?:id|would) love|you mind|how about|what about|why dont you|is it possible to"
        "|if you (?:can|could|would|dont mind)|if possible|(?:that would|thatd) be (?:great|nice)|at the moment"
        "|for a (?:sec|second|moment|minute|bit)|all the way|very|dead(?= cent)|belongs|nicely|neatly"
        "|im going to"
    },
}

#: The words that are recognised when mistyped. None ends a session: that takes a word spelt right.
MENDABLE = (
    "left right top bottom upper lower center centre middle half third thirds quarter corner maximize maximise"
    " fullscreen monitor screen display workspace desktop second other next previous window windows session sessions"
    " layer layout project mouse cursor pointer put move focus show switch open launch hide minimize minimise swap tile"
    " arrange highlight where what list running undo solo the this that and please"
)

#: What people call each kind of app.
KINDS = {
    "terminal": "terminal term shell console",
    "editor": "editor ide text code",
    "browser": "browser web",
    "chat": "chat messenger",
    "mail": "mail email inbox client",
    "media": "music media video player",
    "files": "file manager explorer",
}

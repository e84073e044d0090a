"""The patterns by which a draft says who wrote it, or shows what an agent's terminal holds. A mention is no sign."""

import re
from collections.abc import Iterable

_NAMES = (
    r"claude(?: code)?|anthropic|(?:sonnet|opus|haiku)[ -]\d[\d.]*|codex|open ?ai|chat ?gpt|gpt(?:-?(?:\d|oss)[\w-]*)?"
    r"|o\d(?:-mini|-pro)?|(?:github |microsoft )?copilot|microsoft|google(?: deepmind)?|deepmind|gemini"
    r"|(?:code)?gemma\d*|bard|meta(?: ai)?|(?:code ?|tiny)?llama\d*|ollama|mi[sx]tral"
    r"|(?:code|dev|magi|mini)stral|le chat|qwen\d*|tongyi|alibaba|smollm\d*|hugging ?face|phi(?:-?\d)?|grok|xai"
    r"|kimi|moonshot|(?:chat)?glm|zhipu|minimax"
    r"|cohere|command[ -][ra]|granite|ibm|nemotron|nvidia|olmo|perplexity|amazon (?:q|nova)|aider|opencode|pi"
    r"|deepseek|通义千问|阿里云|深度求索|克劳德|クロード|كلود|أنثروبيك"
)
_I_AM = r"I(?:['’]m| am)"
_INTRODUCTIONS = (
    rf"{_I_AM}|my name(?:['’]s| is)|call me|you(?:['’]re| are) (?:talking|chatting|speaking) (?:to|with)"
    r"|my (?:underlying |base )?(?:model|creators?|developers?|makers?) (?:is|are|at)"
    r"|the model (?:behind|powering) me is"
    r"|ich bin|ich hei(?:ß|ss)e|mein name ist|je suis|je m['’]appelle|soy|me llamo|mi chiamo|io sono|sou|ik ben|jestem"
    r"|mi nombre es|meu nome é|me chamo|chamo-me|mon nom est|меня зовут|я|أنا|اسمي"
)
_FILLER = r"(?:actually|really|just|in fact|indeed|called|named|known as|the|an?|your|o|version of|instance of|[—–])"
_MADE = (
    r"(?:made|created|developed|trained|built|designed|powered|based|run|running|operating|hosted)"
    r" (?:by|on|upon|in|inside|within|through|via)"
)
# "I was made by" in the other languages that Oz ships, around the maker's name.
_MADE_ABROAD = (
    r"\b(?:ich wurde|ich bin ein\w* [\w -]{0,30}(?:modell|assistent\w*|KI)(?:, (?:der|die|das|entwickelt))?) von {}",
    r"\b(?:fui|he sido|(?:soy|sou) u[nm]a? (?:model|asist|assist|IA)[\w ]{0,40},?)"
    r" (?:cre|cri|desarroll|desenvolv|entren|trein)[ai]d[oa] (?:por|pel[oa]) {}",
    r"\b(?:j['’]ai été|je suis une? (?:modèle|assistant|IA)[\w '’]{0,40},?) (?:créé|développé|entraîné|conçu)e? par {}",
    r"我是由 ?{}",
    r"(?:تم (?:تطويري|تدريبي|إنشائي)|أنا (?:نموذج|مساعد)[\w ]{0,40}) (?:بواسطة|من قبل|من) (?:شركة )?{}",
)
_AI = r"(?:AI|LLM|model|assistant|agent|chatbot)"
_SIZES = r"sonnet|opus|haiku|pro|flash|large|medium|small|mini|coder|instruct|cli"
_MARKS = r"""[*_`"“'‘]{0,3}"""

RESIDUE = (
    r"\x1b\[|⎿|</?(?:system-reminder|pasted_content|environment_context)>|\bmcp__\w+|\besc to interrupt"
    r"|(?P<token><\|(?:im_start|im_end|eot_id|start_header_id|channel)\|>|<(?:start|end)_of_turn>)"
    r"|\bBackground \(JSON\)|\A\s*Participant: |\bParticipant message \(JSON string\):|^VERDICT: (?:APPROVE|REVISE)"
)
OWN_FILES = r"/studies/[0-9a-f]{16}|/tmp/oz-\w+|\boz[-_]jupyter|\blog\.sqlite|\bstudy\.toml"


def identity_pattern(models: Iterable[str]) -> str:
    """Return the pattern of a writer who names itself. The group `name` is the name, which may be one of `models`."""
    names = "|".join([*map(re.escape, models), _NAMES])
    name = rf"{_MARKS}(?P<name>{names})(?![a-z0-9])"
    opening = r"(?:^|(?<=[.!?,:—–] ))"
    made_by = (
        rf"(?:just )?(?:an?|the|your) (?:[\w-]+,? ){{0,5}}{_AI},? (?:(?:that|which) (?:is|was) )?"
        rf"(?:{_MADE}|from|by|called|named|known as) (?:(?:the|an?) )?{name}"
    )
    # What may follow in "As Claude 3.5 Sonnet, I", but not in "As pi is irrational, I".
    rest_of_name = rf"(?:[-.]\w+| (?:{names}|{_SIZES}|\d\w*))*(?:(?:['’]s)?(?: [\w-]+){{0,2}} {_AI})?{_MARKS}"
    forms = (
        rf"\b(?:{_INTRODUCTIONS}),? (?:{_FILLER},? ){{0,4}}{name}",
        *(form.replace("{}", name) for form in _MADE_ABROAD),
        rf"(?:私は|わたしは|我是|我叫|저는|나는)[、 ]?{name}",
        rf"\b(?:I(?:['’]m| am| was|['’]ve been| have been)? (?:\w+ly )?{_MADE}) (?:(?:the|an?) )?{name}",
        rf"\b{_I_AM} (?:[\w-]+, )?{made_by}",
        rf"{opening}as {made_by}[^.!?\n]{{0,20}}, I\b",
        rf"{opening}(?:this is |it['’]s )?{name}{_MARKS} (?:here|speaking|wrote this)(?:[.!,:;]| [—–-]| to help|$)",
        rf"(?<=\b(?:hi|hello|hey)(?: there)?[,!.]? )this is {name}",
        rf"{opening}as {name}{rest_of_name},[^.!?\n]{{0,60}}?\bI\b",
    )
    return "|".join(forms)

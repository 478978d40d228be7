"""Words that add to what a reply's structure shows, in the languages that chats answer in most.

No check rests on these alone. Where a reply's structure is doubtful, it is refused unless words
here clear it, so a language that is missing costs a message and not a file.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


ENGLISH = _any_of(
    r"\b(?:the|this|that|these|and|with|for|from|of|it|we|you|is|are|update|change|add|fix|"
    r"to|not|be|if|when|on|by|has|have|should|use)\b"
)
CREATES = _any_of(
    r"\b(?:cr[eéi]a?[aeé]\w*|new (?:\w+ )?(?:file|module)|add (?:a |the )?file|erstell\w+|"
    r"neue? (?:datei|modul)|nuevo|nouveau|novo|nuovo|nowy|yeni|созда\w+|створ\w+|нов\w+ файл)\b",
    r"\(new\)|新建|创建|創建|新文件|新規|作成|생성|새 파일",
)

# What prose says about the patches around it.
OPTION = _any_of(
    r"op[ct][ijzç]\w+|opzione|variant\w*|approach|solu[tcçz]\w+|version|choice|way|method|"
    r"möglichkeit|lösung|ansatz|approche|seçenek|cách|вариант|варіант|способ|решение|"
    r"方案|方法|方式|选项|選項|選択肢|案|옵션|방법|방안"
)
STEP = _any_of(
    r"step|part|file|change|patch|fix|bug|issue|problem|edit|hunk|diff|block|task|test|case|"
    r"phase|stage|line|item|point|commit|update|schritt|teil|datei|änderung|fehler|paso|passo|"
    r"parte|cambio|archivo|arquivo|alteração|problema|étape|partie|fichier|modifica\w*|stap|krok|"
    r"steg|vaihe|adım|langkah|bước|шаг|часть|файл|изменение|правка|крок|步骤|步驟|修改|文件|问题|"
    r"改动|手順|変更|修正|ステップ|단계|파일|수정|변경"
)
OR = _any_of(
    r"^(?:or|otherwise|oder|ou|o|oppure|of|lub|albo|nebo|eller|veya|ya da|hoặc|atau|или|либо|"
    r"або|أو|یا|या|ή|או|또는|혹은|아니면)\b(?! course)",
    r"^(?:或|または|あるいは|もしくは)|alternati|альтернатив|另一种|另一種|也可以|別案|別の方法|대안",
    r"\bif you(?:'d| would)? (?:prefer|rather)\b|\banother (?:way|option|approach)\b",
    r"\bs[ie] (?:lo |vous |tu |você )?pr[eé]fi?[eéè]r|\b(?:wenn|falls) (?:du|sie) lieber\b",
    r"\b(?:instead|stattdessen|à la place|en su lugar|i ?stället|i stedet|invece|zamiast tego|"
    r"вместо этого)\W*$",
)
ONLY_ONE = _any_of(
    r"(?:^|please |can |should |so |[,;:] )(?:apply|use|pick|choose|take) "
    r"(?:only |just |exactly )?(?:one|either|whichever)\b"
    r"(?: of| or|\W*$| you)",
    r"\bnot both\b|\b(?:two|three) (?:\w+ )?(?:ways|options|approaches|alternatives)"
    r"(?:\W*$| to (?:do|fix|solve|handle) (?:this|it|that)\b)",
    r"nur eine[ns]? (?:der|von|davon)|s[oó]lo un[oa] de|apenas uma? d|une? seule? des|"
    r"только один из|одно из двух|二选一|任选|其中一[个种]|どちらか|いずれか|둘 중|중 하나",
)
RECONSIDERS = _any_of(
    r"\b(?:on (?:second thoughts?|reflection)|never ?mind|then again|come to think|I was wrong|"
    r"changed? my mind|pensándolo bien|pensando bem|à la réflexion|ripensandoci)\b",
    r"转念|仔细想|考え直",
)
SECOND_THOUGHT = _any_of(
    r"^(?:wait|actually|oops|sorry|hmm+|no|hold on|correction|my (?:mistake|bad|apologies)|"
    r"apologies|ne[ej]|nie|hayır|wacht|vänta|moment|warte|halt|nein|korrektur|entschuldigung|espera|perdón|"
    r"attend(?:s|ez)|pardon|non|désolé|aspetta|scusa|desculpe|стоп|подожд\w+|нет|извини\w*|"
    r"잠깐\w*|아니\w*|죄송\w*)\b(?! \w+ (?:changes?|needed))",
    r"^(?:等等|等一下|不对|抱歉|更正|待って|すみません|訂正|失礼)",
)
DISMISSES = _any_of(
    r"\b(?:ignor|disregard|discard|scrap|scratch|forget|withdr[ae]w|retract|supersede|wrong|"
    r"incorrect|mistake|do(?:n't| not) (?:apply|use)|vergiss|verwirf|falsch|olvid|descart|"
    r"oubli|errad|sbagliat|faux|zignoruj|игнорир|проигнорир|забуд|неверн|ошиб|не применя)",
    r"忽略|作废|有误|错|不要[用应]|無視|間違|誤り|撤回|무시|잘못|틀렸",
)
PATCH_ABOVE = _any_of(
    r"\b(?:above|(?:that|this|first|previous|earlier|last) (?:diff|patch|one|attempt|draft)|"
    r"(?<=scratch )that|(?<=ignore )that|that(?:'s| is| was) (?:wrong|incorrect)|oben|obige\w*|"
    r"vorherige\w*|anterior|arriba|acima|ci-dessus|précédent\w*|sopra|precedente|powyż\w+|выше|"
    r"предыдущ\w+)\b",
    r"上面|上述|以上|刚才|上記|上の|先ほど|위의?\s|이전",
)
IS = _any_of("is|was|ist|war|es|era|est|était|é|è|jest|был")
EARLIER_REPLY = _any_of(
    r"previous|earlier|last|vorherig|anterior|précédent|предыдущ|之前|前回|이전"
)
STARTS_AFRESH = _any_of(
    r"\bstart(?:ing|ed)? (?:all )?(?:over|afresh|fresh|anew|(?:again )?from scratch)\b"
    r"(?! (?:when|if|on|with \S+\.\w|for))",
    r"\b(?:ignore|disregard|discard|forget|scrap) (?:all (?:of )?)?(?:my|the) (?:\w+ )?"
    r"(?:previous|earlier|last) (?:patch|diff|reply|attempt|changes)\w*\b(?! (?:to|for|of|in)\b)",
    r"\bfange\w* (?:\w+ ){0,3}von vorne? an|\b(?:recommen[cç]|repar[st])\w* (?:à|de) zéro",
    r"\b(?:empiezo|empezamos|(?:re)?começo|ricomincio) (?:de nuevo|de cero|do zero|da capo)",
    r"начина[юе]м? (?:заново|с нуля)|начн[ёе]м заново",
    r"重新开始|从头(?:开始|再来)|最初からやり直|처음부터 다시",
)
DENIES = _any_of(r"n['’]t\b|\b(?:not|no|without|than|instead of|nicht|ne|não|non|не)\b|不|无需")
DOUBTS = _any_of(
    r"\b(?:wrong|incorrect|mistakes?|really|actually|better|rather|simpler|cleaner|safer|prefer|"
    r"could|try|real|revised|corrected|final|proper|version|draft|not|no|never mind|but|however|"
    r"instead(?! of)|this one|use this|should have|misse[sd]|breaks?|quick|minimal|thorough|"
    r"redo|again|retry|revert|undo)\b",
    r"n['’]t\b|\b(?:nicht|falsch|pas|não|non|nie|не|нет)\b|不|错|ない|ません|않|아니",
)
NEXT_STEP = _any_of(
    r"^(?:\d+[.)、]|and|then|next|finally|lastly|second(?:ly)?|third(?:ly)?|after that|now,? "
    r"(?:let|we|add|update|change|for|in)\w*|und|dann|danach|anschließend|zuletzt|zweitens|y|e|et|"
    r"luego|después|finalmente|por último|puis|ensuite|enfin|depois|em seguida|poi|infine|"
    r"następnie|potem|sonra|и|затем|потом|далее|теперь|наконец|потім|그리고|그다음|다음\w*|"
    r"마지막\w*)(?!\w)",
    r"^(?:然后|接着|接下来|其次|再|最后|第[二三四五]|次に|続いて|そして|最後に)",
    rf"^(?:{STEP.pattern}) ?\d",
)
ALSO = _any_of(
    r"\b(?:also|too|as well|additionally|auch|außerdem|zusätzlich|también|además|aussi|également|"
    r"também|anche|inoltre|także|również|ayrıca|также|тоже|також|또한)\b|同时|另外|还[要需]|さらに",
)

# What a comment says about the code that it replaces.
STAYS = _any_of(
    r"unchanged|unverändert|\brestliche|\bbestehende|wie (?:bisher|zuvor|gehabt)|inchang|"
    r"\breste d[ue]|code existant|sin cambios|resto d[eo]|sem altera|inalterad|invariat|"
    r"código existente|ongewijzigd|bez zmian|beze změn|reszta|oförändra|değişmedi|aynı kal|"
    r"geri kalan|giữ nguyên|không (?:thay )?đổi|tidak berubah|без изменени|без змін|"
    r"остальн\w+ (?:код|част|логик|метод|функц)|существующий код",
    r"不[变變]|其[余餘]|原有|省略|同上|保持原|変更なし|そのまま|"
    r"残りは|既存の(?:コード|処理)|以下同|中略|기존 ?(?:코드|로직)|"
    r"나머지|생략|변경 없|بدون تغيير|ללא שינוי",
)
REFERS_TO_CODE = _any_of(
    r"\b(?:rest|same|existing|original|previous|remain\w*|keep|kept|stays?|continues?|before|"
    r"others?|etc|ditto|usual|goes|as (?:it|they|is)|everything|left|omit\w*|intact|untouched)\b",
    r"原来|原本|之前|元の|従来|остальн|как (?:раньше|было)|прежн|bisherig|\bigual\b|comme avant",
)
SAYS_WHY_GONE = _any_of(
    r"\b(?:remov|delet|dropp|mov(?:ed|es)|replac|deprecat|obsolete|disabl|no longer|any ?more|"
    r"no-?op|not (?:needed|required|supported|used)|no need|unused|unnecessary|intentional|"
    r"on purpose|deliberate|(?:handled|done|checked|\w+ed) (?:by|in|upstream)|entfern|gelöscht|"
    r"verschoben|nicht mehr|entfällt|elimin|movid|ya no|supprim|déplac|rimoss|usunię|удал|убран|"
    r"перенес|больше не)",
    r"删除|刪除|移除|移[至到]|废弃|弃用|改由|已由|削除|廃止|移動|삭제|제거|이동|더 이상",
)
MAY_SAY_WHY_GONE = _any_of(
    r"\b(?:now\b|nothing|see\b|todo|fixme|because|since\b|jetzt|ahora|agora|désormais|maintenant|"
    r"теперь)|不再|无需|不要"
)
ABOUT_CITATIONS = _any_of(r"(?<![a-z])cit(?:e|ation|ing)|zitat|引用|цитат|인용")
CLEANS_TEXT = _any_of(r"marker|strip|clean|scrub|saniti[sz]|remove|footnote")

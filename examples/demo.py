"""Translate messy German with the shipped model. The sentences are model-written."""

import wordshape

SENTENCES = {
    "clean": "Mein Bruder fährt jeden Morgen mit dem Fahrrad zur Arbeit.",
    "typos": "Mien Brudr fähtr jeden Morgne mit dem Fahrad zur Arbiet.",
    "look-alikes": "Μеіn Вrudеr fährt јеdеn Моrgеn mіt dеm Fаhrrаd zur Аrbеіt.",
    "accents": "Mèïn Brüdér fährt jédèn Mõrgeñ mít dêm Fáhrrâd zúr Årbeît.",
    "capitals": "MEIN BRUDER FÄHRT JEDEN MORGEN MIT DEM FAHRRAD ZUR ARBEIT.",
    "leetspeak": "M3in Brud3r fähr7 j3den M0rgen m1t dem F4hrr4d zur Arb3it.",
    "spacing": "MeinBruder fährt je den Morgen mitdem Fahr rad zur Arbeit.",
    "fancy": "𝐌𝐞𝐢𝐧 𝐁𝐫𝐮𝐝𝐞𝐫 fährt ｊｅｄｅｎ Mor\u200bgen mit dem Fahrrad zur Arbeit.",
    "names": "Henrike hat 4821 Büchr in Wuppertal gekuaft.",
    "templates": "Ich hbae {name} gestern gesehen. Schreib mir an anna@example.org!",
}

translations = wordshape.load("de-en").predict(SENTENCES.values())
for (kind, german), english in zip(SENTENCES.items(), translations, strict=True):
    print(f"{kind:>12}  {german}\n{'→':>12}  {english}\n")

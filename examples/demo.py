"""Translate messy German with the shipped model. The sentences are model-written."""

import wordshape

SENTENCES = {
    "clean": "Mein Bruder hat gestern ein neues Fahrrad gekauft.",
    "typos": "Mien Brudr hat gestren ein nues Fahrad gekuaft.",
    "look-alikes": "Μеіn Вrudеr hаt gеѕtеrn еіn nеuеѕ Fаhrrаd gеkаuft.",
    "accents": "Mèïn Brůdér hát géstèrñ eîn néues Fáhrrâd gekåuft.",
    "capitals": "MEIN BRUDER HAT GESTERN EIN NEUES FAHRRAD GEKAUFT.",
    "leetspeak": "M3in Brud3r ha7 ge5tern e1n n3ues F4hrr4d gekauft.",
    "spacing": "MeinBruder hat ge stern einneues Fahr rad gekauft.",
    "fancy": "𝐌𝐞𝐢𝐧 𝐁𝐫𝐮𝐝𝐞𝐫 hat ｇｅｓｔｅｒｎ ein neues Fahr\u200brad gekauft.",
    "names": "Henrike hat 4821 Büchr in Wuppertal gekuaft.",
    "templates": "Ich hbae {name} gestern gesehen. Meine Adresse ist anna@example.org.",
}

translations = wordshape.load("de-en").predict(SENTENCES.values())
for (kind, german), english in zip(SENTENCES.items(), translations, strict=True):
    print(f"{kind:>12}  {german}\n{'→':>12}  {english}\n")

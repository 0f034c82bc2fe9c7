"""Words which show that something private stands near them, and how near."""

from brain.text.tokens import fold, plain_words, tokenize

BEFORE, AFTER = 2, 5  # lines of its channel that a credential's label reaches
OWN_AFTER = 2  # of its author's own lines, whatever was said between them
REACH = 100  # lines within which those, and answers, are sought


def _typos(word: str) -> set[str]:
    """With a letter after the first left out, doubled, or swapped with the next."""
    cuts = [(word[:at], word[at], word[at + 1 :]) for at in range(1, len(word))]
    return {
        head + end for head, letter, tail in cuts for end in (tail, 2 * letter + tail, tail[:1] + letter + tail[1:])
    }


CREDENTIALS = frozenset(
    """
    password passwords passwd pword pwds pws pswd pswrd pwrd passcode passphrase passkey codeword pw pwd psw p/w creds
    passw0rd p4ssword p4ssw0rd pa55word pa55w0rd p455word p455w0rd
    credentials login logins logon log-in sign-in wifi wi-fi wlan ssid hotspot otp 2fa rcon mnemonic passwort
    kennwort zugangsdaten senha hasło haslo heslo şifre sifre şifresi mdp contraseña contrasena wachtwoord
    lösenord passord salasana adgangskode jelszó sandi пароль пароля κωδικός
    비밀번호 비밀번호는 비번 비번은 סיסמה पासवर्ड 🔑 🗝 🗝️ 🔐 🔒 🔓
    """.split()  # noqa: SIM905
).union(_typos("password"), _typos("passcode"))
"""The secret may be anywhere in the conversation around one."""

CREDENTIAL_PAIRS = (
    "密码",
    "密碼",
    "口令",
    "pass word",
    *(start + end for start in ("p@ss", "p@55", "*ss") for end in ("word", "w0rd")),
    *("pa$", "pas$", "p@"),  # as `pa$$word` and `p@$$word` begin
    "log in",
    "log into",
    "sign in",
    "sign into",
    "get into",
    "wi fi",
)
"""The same, in two tokens. Alone, 密 is also in the words for `close` and `Smith`."""

LOCKS = frozenset(
    """
    lock locks padlock locker lockbox keybox keysafe unlock unlocks keypad combo combination pin code codes
    pass token safe vault alarm disarm disarms dial briefcase suitcase cvv cvc secret schloss
    zahlenschloss fahrradschloss kombination geheimzahl tresor passe clave código codice код пин
    """.split()  # noqa: SIM905
)
"""These have everyday meanings too."""

ENTRANCES = frozenset(
    """
    door doors gate gates garage shed cellar buzzer intercom entry entrance access key account username user
    sign log logs router modem network vpn ssh nas portal dashboard admin root type enter card unlocked opened
    """.split()  # noqa: SIM905
)
"""Beside one of these in a told line, a made-up word or a bare number may be what opens it."""

ADDRESSES = frozenset({"address", "street", "road", "avenue", "lane", "postcode", "maiden", "adresse"})
"""A told line with one is mostly about a venue, so they count only for remixing."""

DELICATE = frozenset(
    """
    biopsy biopsies malignant benign tumor tumour cancer leukemia leukaemia lymphoma melanoma metastatic chemo
    chemotherapy radiotherapy oncologist oncology diagnosis diagnosed prognosis mri ultrasound mammogram colonoscopy
    bloodwork dialysis transplant hiv std sti herpes chlamydia syphilis gonorrhea hepatitis diabetes diabetic
    insulin epilepsy seizure seizures dementia alzheimer's parkinson's sclerosis autism autistic adhd bipolar
    alzheimer alzheimers parkinson parkinsons
    schizophrenia ptsd ocd anorexia bulimia depression depressed antidepressants psychiatrist therapist
    therapy medication meds prescription dosage hospice surgeon suicide suicidal self-harm overdose overdosed
    rehab relapse relapsed addiction addict alcoholic pregnant pregnancy miscarriage miscarried abortion ivf
    infertile vasectomy gay lesbian bisexual transgender closeted affair divorce divorced divorcing custody
    alimony salary paycheck payslip debt debts overdraft overdrawn mortgage bankrupt bankruptcy evicted
    eviction foreclosure bailiffs severance sacked arrested convicted probation parole lawsuit suing deported
    deportation undocumented asylum biopsie bösartig krebs diagnose befund therapie depressiv schwanger
    fehlgeburt abtreibung schwul lesbisch affäre scheidung gehalt schulden insolvent gekündigt verhaftet
    vorbestraft trans nonbinary non-binary queer asexual pansexual intersex homosexual hrt antidepressant
    antipsychotics sertraline fluoxetine citalopram escitalopram venlafaxine bupropion prozac zoloft lexapro xanax
    valium adderall ritalin methadone ozempic viagra psychosis psychiatric alcoholism bulimic anorexic raped
    molested jailed imprisoned felony dui salaries selbstmord suizid antidepressiva
    """.split()  # noqa: SIM905
)
"""Health, sex, money and the law. A statement with one is about somebody, whether or not it says who."""


def is_delicate(text: str) -> bool:
    """Whether it has such a word, also with an ending or inside a compound: "chemo's", "tumours", "cancer-free"."""
    words = {*map(fold, tokenize(text)), *plain_words(text.replace("_", " "))}
    return not DELICATE.isdisjoint(words | {word.removesuffix("s") for word in words})

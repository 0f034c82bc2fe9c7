import pytest

from tests.brain.talk import chat, texts

SECRETS = [
    "write to ana@example.org",
    *("mot de passe : soleil", "pass word: swordfish", "pass = swordfish", "the pass phrase is swordfish"),
    *(
        "call +44 20 7946 0000",
        "it's (555) 010-4477",
        "ruf 030 1234567 an",
        "138 0013 8000",
        "８ ９１２ ３４５-６７-８９",
    ),
    *("(11) 98765-4321", "06 12 34 56 78", "whatsapp 612345678", "手机是139-2477-4026", "my ssn 078-05-1120"),
    *("use 4111111111111111 exp 12/29", "amex 3782 822463 10005", "4111.1111.1111.1111", "cvv 123"),
    *("pay DE89 3704 0044 0532 0130 00 by may", "gb82west12345698765432"),
    *("my password is hunter2", "my password is swordfish", "the password for the wifi is otter42"),
    *("password for the server: Sunshine2024", "password for the server: swordfish", "**Password**: Sunshine2024"),
    *("__password__ = swordfish", '{"password": "swordfish"}', "pw Sunshine2024", "password -> swordfish"),
    *("Sunshine2024 is the password", "use Sunshine2024 as your password", "i set the password to Sunshine2024 today"),
    *("the password's swordfish", "ｐａｓｓｗｏｒｄ：swordfish", "Password:\nswordfish", "pasword is `swordfish`"),
    *("my p@ssword is hunter2", "passw0rd: swordfish", "the p4ssw0rd is swordfish", "pa55word otter42"),
    *("my pa$$word is swordfish", "p@$$w0rd: swordfish", "the p*ssword is swordfish", "pa$sword: swordfish"),
    *("DB_PASS=Sunshine2024", "export PGPASSWORD=swordfish", "mysql --password=swordfish", "API_KEY=abc"),
    *("user ana pass Sunshine2024", "login: ana / Sunshine2024", "the wifi is Sunshine2024", "wifi key: Sunshine2024"),
    *("senha: Sunshine2024", "a senha é girassol", "das Kennwort lautet Sonne", "mon mdp c'est Soleil2024"),
    *("la contraseña es girasol", "hasło: slonce", "wachtwoord is zonnetje", "şifre: gunes", "lösenord: solsken"),
    *("salasana: aurinko", "heslo je slunce", "jelszó: napfeny", "kata sandi: matahari", "mật khẩu là mattroi"),
    *("пароль от сервера Sunshine2024", "密码是Sunshine2024", "パスワードはhimawari", "비밀번호는 haebaragi"),
    *("door code is 4821", "the code for the gate is 4821", "gate code 4821", "my pin is 4821", "PIN 4821"),
    *("der Türcode ist 4821", "o código é 482193", "код от двери 4821", "验证码是482193", "your code: 482 193"),
    *("msg nickserv identify swordfish", "identify swordfish", "ns id blueberry", "nickserv id ana blueberry"),
    "-----BEGIN RSA PRIVATE KEY-----",
    *("use aB3dE5fG7hI9jK1lM3nO5pQ7", "d41d8cd98f00b204e9800998ecf8427e", "ABCDE-FGH12-JKLMN-PQRST-VWXYZ"),
    *(
        "meeting passcode heronnest",
        "router p/w quincejam",
        "mail password\nleekbroth",
        "Fernvalley is our shop password",
    ),
    *("the password for the forum is just acorn", "the wiki password should be thistle", "the wifi is greenbadger"),
    *("I changed my bank password to sealpup", "radio login is bo / mintcloud", "db creds root:Marigold!"),
    *("store login Otter77", "the office network key is sleepyyak", "otp 204 816"),
    "seed phrase: lamp river frost eagle noble cargo wheat orbit salad piano tiger globe",
    *("shed lock code 417", "my locker is 11-04-19", "the safe is 12R 40L 7R", "the keypad is 18:30"),
    *("the cellar opens with 1999", "2014 unlocks the tablet", "bo(at)example.org", "bo at example dot org"),
    *("printer login: vHtRwQzLp", "wiki creds bo / lemonpudding", "try admin:pepperpot on the router"),
    *("my guard code is QWHTZ", "mysqldump -u bo -pfigtree shop", "sshpass -p figtree ssh box"),
    *("curl -u bo:figtree localhost", "the shed code is nine oh three six", "pin two, two, five, eight"),
]
TALK = [
    *(
        "it says login: incorrect",
        "run mysql -u root -p and type it",
        "mysql -P3307 is the other one",
        "use mkdir -pv there",
    ),
    *("chown root:staff on it", "use root:root as the owner", "the code is one or two lines", "the login code is PHP"),
    *("ask an admin: they know", "credentials caching / forwarding", "one two three, code time"),
    *(
        "try a password manager",
        "the wifi is terrible",
        "the wifi is slow",
        "login is broken: again",
        "where is the password?",
    ),
    *("what is the password for?", "the show opens with 300 dancers", "the shop opens at 10:30", "my locker is 12"),
    *("keep the recovery phrase somewhere that you will never lose track of", "look at the dot on the map"),
    *("it asks for a password when I boot", "it says my password is wrong", "I lost the password on ubuntu 20.04"),
    *("the password is hashed with sha256", "what is the password?", "/etc/passwd has 1645 bytes"),
    *("install linux-image-2.6.24-19-generic", "that was 2024-03-09 at 18:01, for 1,250,000"),
    *("nice <:BlobWave2Big:123456789012345678>", "call getElementsByTagName_v2 first", "the error code is 1603"),
    *("you can pass 1000 of them", "it is a secret :P", "invalid token: 'var'", "pin 13 drives the light"),
    *("the largest is 4503599627370497", "das Resenha Magazin", "the key is 2048bit"),
]


@pytest.mark.parametrize("text", SECRETS)
async def test_a_secret_is_not_stored(brain, text):
    tally = await brain.learn_all(chat(text))
    assert (tally.learned, tally.skipped) == (0, {"secret": 1})


async def test_talk_about_passwords_and_numbers_is_stored(brain):
    await brain.learn_all(chat(*TALK))
    assert await texts(brain) == TALK


@pytest.mark.parametrize("guess", ["{:04} or", "x_{:04}", "otter{},", "{:06}\n"])
async def test_a_list_of_guesses_at_a_code_is_not_stored(brain, guess):
    few, many = (" ".join(guess.format(7 * n) for n in range(count)) for count in (4, 5))
    await brain.learn_all(chat(f"try {many}", f"try {few}", "in 1999, yes 1999, 1999 and 1999, i said 1999"))
    assert [text[:3] for text in await texts(brain)] == ["try", "in "]

import asyncio
import gc
import logging

from bot.runtime.log_setup import start_logging

log = logging.getLogger("bot.example")


def test_libraries_never_log_their_raw_traffic(mynah, capsys):
    start_logging("DEBUG")
    logging.getLogger("irc.client_aio").debug("TO SERVER: PASS hunter2")
    log.debug("connecting")
    logged = capsys.readouterr().err
    assert "connecting" in logged and "hunter2" not in logged


def test_secrets_and_control_characters_are_left_out(mynah, capsys):
    start_logging("INFO", ["correct-horse"])
    log.info("the server said %s", "\x1b[2Jwrong password correct-horse")
    assert capsys.readouterr().err.endswith("the server said wrong password [secret]\n")


async def test_a_failure_is_logged_by_its_type_and_place_without_its_text(mynah, capsys):
    async def stumble(text):
        raise ValueError(text)

    start_logging("INFO")
    await asyncio.wait([asyncio.create_task(stumble("velvet walrus"))])
    await asyncio.sleep(0)
    gc.collect()
    logged = capsys.readouterr().err
    assert "ValueError" in logged and "in stumble" in logged and "walrus" not in logged

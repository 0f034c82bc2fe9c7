from tests.bot.stage import prompts, stage

__all__ = ["prompts", "stage"]

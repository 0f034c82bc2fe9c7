"""`python -m bot.cli` is `mynah`, for when the scripts folder is not on the PATH."""

from bot.cli import main

raise SystemExit(main())

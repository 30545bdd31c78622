"""The examples in the manual, so that tests can run them."""

import re

from thinktab import PROJECT_DIR


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT_DIR / "docs" / page).read_text("utf-8"), re.DOTALL)

"""How much hints may say, in characters. A few full hints help more than many of one line."""

AT_PROMPT = 1800
AT_TOOL = 1300
AFTER_PROMPT = 2600  # at all the tool calls until the next prompt

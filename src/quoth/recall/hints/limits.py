"""How much hints may say, in characters."""

AT_PROMPT = 1300
AT_TOOL = 700
AFTER_PROMPT = 1800  # at all the tool calls until the next prompt

import pytest
from hooks import hook_path  # noqa: F401
from transcripts import Claude

_OTHER_WORK = [
    ("Make the footer links open in a new tab", "The footer links now carry `target=_blank`."),
    ("Why is the login page slow?", "The login page loads every font weight; it now loads two."),
    ("Add a dark theme to the settings", "Settings has a theme switch, kept in local storage."),
    ("Translate the welcome mail", "The welcome mail now exists in German and in French."),
    ("Sort the order history by date", "Order history is sorted by date, the newest first."),
    ("Cache the product thumbnails", "Thumbnails are cached for a day behind the image proxy."),
]


@pytest.fixture
def learn(project, memory):
    """Store sessions beside some unrelated ones, and wait until hints can draw on them."""
    for number, (asked, answered) in enumerate(_OTHER_WORK):
        memory.ingest(Claude(project, 20 + number).user(asked).agent(answered).path)

    def learn(*sessions):
        memory.ingest([session.path for session in sessions])
        memory.index()

    return learn

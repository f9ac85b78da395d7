import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from transcripts import chat

import quoth
from quoth.recall import index

WORDS = ("tax", "cache", "deploy", "invoice", "retry", "queue", "schema", "token")


def answers(memory):
    found = (memory.search(f"{word} rules", deep=True, limit=50) for word in WORDS[:3])
    return [{hit.id: round(hit.score, 1) for hit in hits} for hits in found]


def test_an_index_that_caught_up_answers_as_a_new_one_does(endpoint, person, project):
    chance, stored = random.Random(0), []
    for step in range(40):
        text = f"{' '.join(chance.sample(WORDS, 3))} rules{' now' * step}"
        action = chance.choice(["remember", "remember", "talk", "close", "share", "forget"])
        if action == "talk":
            person.ingest([chat(project / f"{step}.jsonl", text, f"Yes, {text}")])
        elif action == "remember" or not stored:
            stored.append(person.remember(text).id)
        else:
            getattr(person, action)(stored.pop(chance.randrange(len(stored))))
        if step % 7 == 0:
            person.index()
        held = answers(person)
        if step % 13 == 0:
            index._held.clear()
            assert answers(person) == held
    assert all(held)


def test_an_index_read_in_small_pages_and_blocks_answers_the_same(endpoint, memory, monkeypatch):
    memory.remember_many([" ".join([*words, "rules"]) for words in combinations(WORDS, 2)])
    memory.index()
    whole = answers(memory)
    index._held.clear()
    monkeypatch.setattr(index, "_PAGE", 3)
    monkeypatch.setattr(index, "_BLOCK", 7)
    monkeypatch.setattr("quoth.ledger.store.vectors._PAGE", 3)
    assert answers(memory) == whole and all(whole)


def test_threads_search_while_others_write(endpoint):
    def work(number):
        with quoth.open() as memory:
            for step in range(8):
                word = f"word{number}x{step}"
                stored = memory.remember(f"Remember {word}")
                assert memory.search(word)[0].id == stored.id

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))

"""The audit must catch real mistakes in the models, and then publish nothing."""

import os
import shutil

import pytest

from tests.support.calls import call, chat
from tests.support.mutations import MUTATIONS
from tests.support.samples import SAMPLES, write_samples
from tests.support.warehouse import mutated_project

CALLS = [
    call("counted"),
    call("silent", reasoning=None),
    call("zero", reasoning=0),
    call("beside", "gemini"),
    call("unpriced", model="a-private-model"),
    chat("above", 10, 2, 3),
]


@pytest.fixture(scope="module")
def audited(shared):
    shared.write("calls.jsonl", CALLS)
    write_samples(shared)
    shared.run()
    return shared


@pytest.fixture
def copy(audited, tmp_path):
    return audited.copy(tmp_path)


# Each is a build of its own, so `make test` tries the first two, and `make test-mutations` all.
@pytest.mark.parametrize("name", list(MUTATIONS)[: None if os.environ.get("ALL_MUTATIONS") else 2])
def test_a_mutation_fails_the_audit_and_nothing_is_published(copy, tmp_path, name):
    *change, claim = MUTATIONS[name]
    before = copy.home.published.read_bytes()
    copy.write("more.jsonl", [call("more")])

    summary = copy.run(project=mutated_project(tmp_path / "project", *change), exits=1)

    assert f"{claim}: broken by" in summary["error"]
    assert copy.home.published.read_bytes() == before
    if name == "coalesce in staging":
        # What was loaded survives, even without its file.
        shutil.rmtree(copy.files)
        assert copy.job("run")["new_calls"] == 1


def test_the_null_check_covers_every_format_and_counts_exactly(copy):
    unknown = "reasoning_tokens is null"
    formats = {name for (name,) in copy.tuples(f"select source_format from fact_llm_call where {unknown}")}
    assert formats >= {sample.format for sample in SAMPLES}
    calls = copy.value(f"select count(*) from fact_llm_call where {unknown}")
    copy.working_rows(f"update fact_llm_call set reasoning_tokens = 0 where {unknown}")

    assert f"a missing reasoning count stays null: broken by {calls} rows" in copy.job("check", exits=1)["error"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("delete from fact_rejected_call", "landed = facts + duplicates + rejected"),
        ("update fact_llm_call set output_tokens = 1 where call_id = 'counted'", "never above output: broken by 1 row"),
        ("update fact_llm_call set input_tokens = 1 where call_id = 'counted'", "input plus output is the total"),
        ("alter table fact_llm_call drop column total_check", "could not check that counts match raw"),
    ],
)
def test_damage_to_the_working_copy_is_named(copy, damage, message):
    copy.working_rows(damage)
    assert message in copy.job("check", "--all", exits=1)["error"]


def test_data_docs_are_written_only_on_request(copy):
    assert not copy.home.data_docs.exists()
    copy.job("check", "--data-docs")
    assert "counts_match_raw" in (copy.home.data_docs / "index.html").read_text()

import json
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from cli import app
from models.errors import InputError
from models.files import read_lines
from models.registry import load_system
from models.scenario import Sample
from models.system import Request
from models.training.loop import STATE


def segue(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def weights(folder):
    return load_file(folder / "model.safetensors")


def steps_done(folder):
    return json.loads((folder / "config.json").read_text())["steps"]


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(toy_file, tmp_path):
    command = ["train", "ranker", str(toy_file), "--steps", "60", "--batch-size", "8", "--out"]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    with subprocess.Popen([sys.executable, "-m", "cli", *command, killed, "--save-every", "0"]) as process:
        while not (killed / STATE).exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert 0 < steps_done(killed) < 60
    for folder in (killed, whole):
        assert "step 60 of 60" in segue(*command, folder)
    torch.testing.assert_close(weights(killed), weights(whole))


def test_minutes_stop_a_run_and_other_settings_cannot_resume_it(toy_file, tmp_path):
    assert "step 1 of 50" in segue("train", "ranker", toy_file, "--steps", 50, "--minutes", 0, "--out", tmp_path)
    with pytest.raises(InputError, match=r"other settings \(steps\)"):
        segue("train", "ranker", toy_file, "--steps", 70, "--out", tmp_path)


def test_two_processes_learn_what_one_does_from_both_their_batches(toy_file, tmp_path, tiny_backbones):
    command = ["train", "t5", str(toy_file), "--backbone", tiny_backbones["seq2seq"], "--steps", "6", "--out"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    launcher += ["--master-port", "29617", "-m", "cli"]
    done = subprocess.run([*launcher, *command, tmp_path / "two", "--batch-size", "48"], capture_output=True, text=True)
    assert done.stdout.count("step 6 of 6") == 1, done.stderr
    # Two batches of 48 are the whole corpus, and so is one of 96.
    segue(*command, tmp_path / "one", "--batch-size", 96)
    two, one = (
        torch.cat([w.flatten() for k, w in weights(tmp_path / n).items() if "lora_B" in k]) for n in ("two", "one")
    )
    assert torch.cosine_similarity(two.float(), one.float(), 0) > 0.98


@pytest.mark.parametrize(("recipe", "backbone"), [("ff-bpsn", "causal"), ("t5", "seq2seq"), ("csm-ikb", "seq2seq")])
def test_a_generator_improves_and_its_folder_is_a_system(
    toy_file, toy_corpus, tmp_path, tiny_backbones, recipe, backbone
):
    command = ["train", recipe, toy_file, "--dev", toy_file, "--backbone", tiny_backbones[backbone], "--out", tmp_path]
    command += ["--steps", 12, "--learning-rate", 0.01]
    early, late = (float(segue(*command, *more).split("perplexity: ")[1].split()[0]) for more in (["--minutes", 0], []))
    assert late < early
    system = load_system(str(tmp_path))
    [turn] = system.respond([Request(toy_corpus[1].scenario, toy_corpus[1].conversation)])
    assert (turn.plan is not None, bool(turn.keywords)) == (recipe == "ff-bpsn", recipe == "csm-ikb")
    assert len(system.explain(turn).influences) == 4


def test_a_chinese_generator_trains_with_its_own_ranker_and_reads_chinese(tmp_path, tiny_backbones):
    scenario = {"user_profile": {}, "knowledge": [["山河", "电影", "好"]], "target": ["推荐电影", "山河"]}
    turn = {"conversation": ["你好"], "action_path": ["推荐电影"], "topic_path": ["山河"], "response": "我推荐山河。"}
    samples, backbone = tmp_path / "zh.jsonl", tiny_backbones["chinese"]
    samples.write_text(json.dumps({"id": 1} | scenario | turn))
    command = ["train", "csm-ikb", samples, "--steps", 60, "--learning-rate", 0.005, "--out", tmp_path / "generator"]
    with pytest.raises(InputError, match="Chinese --backbone"):
        segue(*command)
    segue("train", "ranker-no-plan", samples, "--sentences", backbone, "--steps", 2, "--out", tmp_path / "ranker")
    segue(*command, "--backbone", backbone, "--ranker", tmp_path / "ranker")
    [sample], system = read_lines(samples, Sample), load_system(str(tmp_path / "generator"))
    assert system.config.bridge.horizon == 4
    assert system.respond([Request(sample.scenario, sample.conversation)])[0].response == sample.response


def test_an_option_for_another_recipe_is_refused(toy_file):
    with pytest.raises(InputError, match="--variant is for planner"):
        segue("train", "t5", toy_file, "--variant", "of")

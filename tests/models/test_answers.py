"""The prompt, and the reader of answers."""

import hashlib
import re

import pytest

from minesweep.boards.questions import PROMPT_VERSION, answered_cell, question


def said(content, **fields):
    return {"role": "assistant", "content": content, **fields}


@pytest.mark.parametrize(
    "reply",
    [
        "r1c12",
        "**R1C12**.",
        "r0c3 is a mine. So I open row 1, column 12!\n\n---\n",
        "r1c12 is not a mine, so r1c12 it is",
        "There is no mine at r1c12.",
        "r1c12 is least likely to hold a mine.",
        "<answer>r1c12</answer> Then r0c3.",
        "<answer>r0c3</answer> No, wait.\n<ANSWER>\n r1c12\n</ANSWER>",
        "Not r0c3, but <answer>r1c12",
        "Answer: r0c3\nOn second thought, $\\boxed{\\text{r1c12}}$ beside r0c3",
        "\\boxed{r0c3}\n**Final answer**:\n\n`r1c12`\nStay away from r0c3.",
        "**Answer: r1c12.** Stay away from r0c3.",
        "Answer: r1c12, because r0c3 is a mine",
        "Answer: r1c12 (not r0c3)",
        '{"answer": "r1c12", "reasoning": "r0c3 is the mine"}',
        "<think><answer>r0c3</answer></think>r1c12",
        "Answer: r0c3, perhaps</think>r1c12",
        "[THINK]Answer: r0c3[/THINK]r1c12",
        "r1c12<think>Or <answer>r0c3</answer>",
        "<|channel|>analysis<|message|>Answer: r0c3<|end|><|channel|>final<|message|>r1c12.<|return|>",
        "analysisTry <answer>r0c3</answer>.assistantfinalr1c12",
        "<|channel>thought\nAnswer: r0c3<channel|>I open r1c12.<turn|>",
        "Answer: r0c3, perhaps<channel|>r1c12",
        "Analysis shows that r1c12 is safe",
        "<answer>r1c12</answer> I put it in the <answer> tag. r0c3 is the mine.",
        "<answer>r1c12</answer> It stands between `<answer>` and `</answer>`, as asked.",
        "<answer>r1c12</answer> That has the form <answer>rXcY</answer>, or <answer>...</answer>.",
        "<answer>r1c12</answer> Why this answer: it is safe.",
        "I will use the <answer> tag. No, just this: r1c12",
        "Answer: <answer>\\boxed{r1c12}</answer>",
        said("r1c12", reasoning_content="Answer: r0c3"),
        said([{"type": "text", "text": "r1c12"}, {"type": "thinking", "thinking": "r0c3", "text": "r0c3"}]),
        [said("Answer: r0c3"), {"role": "user", "content": "Again."}, said("r1c12")],
        [said("r1c12"), {"role": "tool", "content": "Answer: r0c3"}],
    ],
)
def test_the_answer_is_found(reply):
    assert answered_cell(reply) == (1, 12)


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        [],
        "r1c1 or r2c2",
        "r1c1 looks good. But I cannot tell.",
        "r1c1 is safe. Stay away from r0c3.",
        "Do not click on **r0c3**.",
        "So r0c3 is certainly a mine.",
        "<answer>r1c1, r2c2</answer>",
        "<answer>r1c1</answer> <answer>none</answer> r1c1",
        "Answer: not r0c3",
        "<think>\nNext I should test r0c1, whose neighbours",
        "<think>Answer: r0c1</think>",
        "<think>I may write <think>...</think>. Answer: r0c1",
        "<|channel|>analysis<|message|>Test <answer>r0c3</answer><|end|><|start|>assistant<|channel|>",
        "<|channel|>commentary<|message|>Answer: r0c3",
        "analysisLet me test <answer>r0c3</answer>",
        "<|channel>thought\nTest <answer>r0c3</answer>",
        "<|channel>thought\nTest <answer>r0c3</answer><channel|>",
        "year2c3",
        "r1c" + "9" * 5000,
        said(None, reasoning_content="Answer: r0c3"),
        {"role": "user", "content": "r0c3"},
    ],
    ids=lambda reply: repr(reply)[:50],
)
def test_thinking_hedges_and_warnings_are_no_answer(reply):
    assert answered_cell(reply) is None


@pytest.mark.parametrize("reply", [["r1c1", "r2c2"], {"reasoning": "r1c1"}, [{"text": "r1c1"}], 3])
def test_what_is_no_reply_is_refused(reply):
    with pytest.raises(TypeError, match="must be one text"):
        answered_cell(reply)


def test_the_prompt_holds_no_cell_to_copy():
    prompt = question(["1HH", "12H"], 2)
    assert "   c0 c1 c2\nr0  1  H  H\nr1  1  2  H\n" in prompt
    assert not re.search(r"r\d+c\d+", prompt)
    assert {answered_cell(text) for text in (prompt, *prompt.splitlines())} == {None}


def test_another_prompt_needs_another_version():
    digest = hashlib.sha256(question(["1HH", "12H"], 2).encode()).hexdigest()[:8]
    assert (PROMPT_VERSION, digest) == (3, "ee327b5d")

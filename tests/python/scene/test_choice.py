import random
import re

import pytest
from chat_mock import OPTIONS

import firesight as fs

# What a careful person reads, by letter. The first of each are the replies that SAFIRE's parser,
# VLMEvalKit and lmms-eval are known to misread.
READINGS = {
    "A": [
        "The answer is definitely A", "A.", "(A) Fire", "(A) because flames can be seen", "A",
        "a", "A fire", "A Fire", "Fire.", "A is correct.", "A, since there are flames",
        "Answer:\nA", "The answer is A because a flame is seen.",
        "A. Fire\n\nExplanation:\nB. Smoke is not there.", "Answer: a", "The answer is a fire.",
        "I would go with A.", "A: Fire", "A - fire",
        "The answer is A. A flame is clearly visible.", "Not B. A.", "I choose A over B.",
    ],
    "B": [
        "B", "b)", "The answer is clearly B", "Answer: A. No wait. Answer: B", "**B**", "(B)",
        "The answer is (B)", "The answer is: B", "Answer: **B**", "The correct answer is (B)",
        "Based on the picture, the answer is B.", "Smoke", "smoke.", "**Smoke**",
        "The plume is grey and rises.\nNo flames are seen.\n\nB",
        "The answer is B. " + "A plume drifts over the ridge. " * 80, "B. Smoke", "B.Smoke",
        "B-Smoke", "B (Smoke)", "[B]", "`B`", "'B'", '"B"', "B\n", " b. ", "Option B",
        "**Answer:** B", "### Answer\nB", "\\boxed{B}", "$\\boxed{\\text{B}}$",
        "<answer>B</answer>", "<|begin_of_box|>B<|end_of_box|>", '{"answer": "B"}',
        '```json\n{"answer": "B"}\n```', "The answer is A</think>B",
        "<think>A? C?</think>\n\nB. Smoke", "答案是B", "答案\uff1aB。",
        "The answer is not A, it is B.", "Not A, but B.", "B, not A",
        "It isn't A. The answer is B.", "A is wrong. B is correct.",
        "Option A is incorrect, so the answer is B", "The answer is B, and A is wrong.",
        "I think it's B", "I'd say B.", "Probably B", "The best option is B.",
        "The answer to the question is B.", "My choice: B", "Answer - B",
        "The answer, therefore, is B.", "Final answer: B", "ANSWER: B", "It is smoke.",
        "The answer is A. Actually, B.", "A. Wait, no, it's B.", "B because there is a plume",
        "A. Fire: not seen\nB. Smoke: visible\nC. Both: no\nD. Neither: no",
        "A. Fire\nB. Smoke\nC. Both\nD. Neither\n\nAnswer: B",
        "B. Smoke\n\nWhy not the others:\nA. Fire - no flames\nC. Both - no\nD. Neither - no",
        "Answer: B. Wait, let me look again. Yes, the plume is grey.",
        "I don't see flames, so the answer is B.", "B. There is no fire.",
        "Answer: B (no flames)", "The picture shows a plume, which matches option B.",
        "Smoke (B)", "B) smoke rising from a hill", "I can't be sure, but the answer is B.",
        "The answer is B. Option A would need flames.",
        "The correct answer is:\n\n**B. Smoke**\n\nA fire is not visible.", "Answer: B</s>",
        "The image shows **smoke**.", "Smoke, not fire.", "The answer is B since A is wrong.",
        "The answer is B and the plume is grey.", "Is it A? No. It is B.",
        "Answer: B\nConfidence: high", "The answer is B as there is no flame.",
        "B is the answer.", "I pick option (b).", "The answer is A. No, B.",
        "The answer is A. Sorry, I meant B.", "B rather than C", "B The picture shows a plume",
        "I'd rule out A and D. That leaves B.",
        "The answer is B. The other options (A, C, D) are wrong.",
        "Among A, B, C and D, the answer is B.",
        "The answer is B.\n\nA. Fire would need flames.\nC. Both needs flames too.",
        "B. No, there is no fire.",
    ],
    "C": [
        "Answer: Both", "C. Both", "A fire is visible, so C", "Both",
        "C. Fire and smoke are visible.", "Answer: A fire and a plume are visible, so C.",
        "C, fire and smoke", "C. Both fire and smoke",
        "A large fire burns and smoke rises. Therefore, the answer is C.", "The answer is both.",
        "A. Fire is visible.\nB. Smoke is visible.\nTherefore C.", "Answer: Both fire and smoke",
        "The answer is C because A and B are both true.",
        "It's either B or C, but I'll go with C.",
    ],
    "D": [
        "<think>x</think>D", "Neither", "D. Neither fire nor smoke is visible.",
        "The answer is neither.", "Neither A nor B, so D.", "D) Neither",
    ],
    None: [
        "A or B", "<think>the answer is A or", "E", "Based on the image, it is hard to say.",
        "Based on ...", "I'm sorry, I can't help with that.", "I notice nothing.", "", " \n",
        None, "Answer: E", "Answer:", "The answer is", "A and B", "A, B", "A/B", "AB", "A B C D",
        "(A) or (B)", "The answer is A or B.", "Either A or B", "Answer: A, B",
        "The answer is B or maybe C", "A. Fire or B. Smoke",
        "A. Fire\nB. Smoke\nC. Both\nD. Neither", "A\nB", "Fire or smoke", "A. Smoke",
        "The answer is not B.", "Not A", "B is wrong.", "I don't think the answer is A.",
        "Is the answer B?", "B?", "A fire is visible.", "A large plume rises.",
        "Answer: A large plume", "It could be A, but it could also be B.", "Answer: A. No wait.",
        "The answer is A. Or maybe B.", "Answer: A. Actually, I'm not sure.",
        "Plan B is to evacuate.", "It is a class B fire.", "It burns at 300 °C.",
        "At 5 a.m. a plume rose.", "Smoke rises from the fire.", "There is no smoke.",
        "I cannot tell whether it is smoke.", "If the answer is A, there are flames.",
        "Neither A nor B", "Both A and B", "Choose from A, B, C or D.",
        "The answer is definitely unclear", "Definitely", "<think>B</think>",
        "<think>a</think>B<think>or", "B-roll footage", "None of the above",
        "A and B are both correct.", "A is correct. B is correct.", "Fire, but also smoke", "2",
        "The answer is between A and B", "Wrong answer: A",
        "Answer with the option letter (A, B, C, or D) only", "I cannot choose A.",
        "The answer is A if there are flames, otherwise B.", "A-D", "Answer: B or",
        "B. Smoke. However, C is also possible.",
        "Answer: A. Fire\nB. Smoke\nC. Both\nD. Neither",
        "The answer is B or C depending on the angle",
        "Some would say the answer is A. I disagree.",
    ],
}  # fmt: skip


@pytest.mark.parametrize("letter", READINGS)
def test_replies_are_read_as_a_person_would(letter):
    read = {reply: fs.parse_choice(reply, OPTIONS) for reply in READINGS[letter]}
    assert {reply: found for reply, found in read.items() if found != letter} == {}


def published(reply):
    reply = reply.rpartition("</think>")[2].strip()
    for rule in (r"(?:answer|option) is\s*([a-e])", r"answer:\s*([a-e])", r"^([a-e])\b"):
        if match := re.search(rule, reply, re.IGNORECASE):
            return match[1].upper()
    return None


def test_the_published_rules_with_their_mistakes():
    known = {
        "Answer: Both": "B",
        "The answer is clearly B": "C",
        "A or B": "A",
        "E": "E",
        "(B)": None,
    }
    assert {reply: fs.scene.parse_choice_as_published(reply) for reply in known} == known
    for reply in filter(None, (reply for replies in READINGS.values() for reply in replies)):
        assert fs.scene.parse_choice_as_published(reply) == published(reply), reply


def test_any_text_gives_an_option_or_nothing():
    pieces = [
        "A",
        "b",
        "E",
        " ",
        "\n",
        ".",
        ":",
        "(",
        ")",
        "*",
        "answer",
        " is ",
        "Option",
        "or",
        "_",
        "'",
    ]
    pieces += ["Smoke", "</think>", "<think>", "é", "。", "—", "not", "\0", "1", "-", ","]
    draw = random.Random(0)
    for _ in range(5000):
        reply = "".join(draw.choices(pieces, k=draw.randrange(12)))
        assert fs.scene.parse_choice_as_published(reply) == published(reply), reply
        letter = fs.parse_choice(reply, OPTIONS)
        assert letter in (None, "A", "B"), reply
        # Neither reasoning nor an earlier reply changes a final declaration.
        assert fs.parse_choice(f"{reply}</think>{reply}", OPTIONS) == letter
        if "<think>" not in reply:
            assert fs.parse_choice(f"{reply}.\nFinal answer: D", OPTIONS) == "D", reply
    assert fs.parse_choice("\ud83d B", OPTIONS) == "B"
    assert fs.parse_choice("A or " * 100_000, OPTIONS) is None

"""How often the grader agrees with the labels of tests/grading/answers.txt, or of another file."""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.grading import ANSWERS, verdicts

counts = Counter()
for task_id, is_right, answer, failures in verdicts(Path(sys.argv[1]) if sys.argv[1:] else ANSWERS):
    counts[is_right, not failures] += 1
    if is_right == bool(failures):
        print(task_id, "+" if is_right else "-", repr(answer), *failures, sep="  ")
for is_right, name in ((True, "right"), (False, "wrong")):
    total = counts[is_right, True] + counts[is_right, False]
    print(f"{counts[is_right, True]} of {total} {name} answers pass")

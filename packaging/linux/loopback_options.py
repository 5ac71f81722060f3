"""Read `modprobe -c`, and print v4l2loopback's options with a device of ours after everyone else's.

The module takes one list for all of its devices. If ours is in it already, nothing is printed.
"""

import re
import sys

LABEL = "Shroudcam"
FIRST_NUMBER = 42  # OBS takes the lowest-numbered device, which must not be ours
FOR_OTHERS = "OBS Virtual Camera"


def options_with_ours(configuration: str) -> str:
    lines = re.findall(r"^options v4l2loopback (.*)$", configuration, re.MULTILINE)
    pairs = re.findall(r"""(\w+)=((?:"[^"]*"|'[^']*'|\S)+)""", " ".join(lines))
    given = {name: re.sub("[\"']", "", value).split(",") for name, value in pairs}
    if LABEL in given.get("card_label", ()):
        return ""
    count = max(int(given.get("devices", ["1"])[0]), len(given.get("video_nr", ())))

    def theirs(name: str, default: str) -> list[str]:
        return [*given.get(name, ()), *[default] * count][:count]

    numbers = theirs("video_nr", "-1")
    numbers.append(str(max(FIRST_NUMBER, max(map(int, numbers), default=0) + 1)))
    labels = [*theirs("card_label", "Dummy video device" if given else FOR_OTHERS), LABEL]
    exclusive = [*theirs("exclusive_caps", "0" if given else "1"), "1"]
    return (
        f"options v4l2loopback devices={count + 1} video_nr={','.join(numbers)} "
        f'exclusive_caps={",".join(exclusive)} card_label="{",".join(labels)}"'
    )


if __name__ == "__main__":
    print(options_with_ours(sys.stdin.read()))

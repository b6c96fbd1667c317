"""The names of the methods and channels.

They have their own module so that `--help` lists them without loading more.
"""

from typing import Literal

type Method = Literal["qga-fcm", "kaco"]
type ChannelName = Literal["auto", "large", "noir", "grey", "exg", "lab-a"]

BRIGHTNESS_CHANNELS: set[ChannelName] = {"grey", "noir"}

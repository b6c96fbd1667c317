"""The names of the methods and channels. They stand alone so that `--help` can list them and load little."""

from typing import Literal, TypeAlias

Method: TypeAlias = Literal["qga-fcm", "kaco"]
ChannelName: TypeAlias = Literal["auto", "noir", "grey", "exg", "lab-a"]

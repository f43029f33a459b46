import pong

NAME = "ping"


def other():
    return pong.other()

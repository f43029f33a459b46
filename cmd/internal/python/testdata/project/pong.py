import ping

print("ping is unfinished:", not hasattr(ping, "NAME"))


def other():
    return ping.NAME

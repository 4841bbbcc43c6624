import socket

resolve = socket.getaddrinfo


def refuse(host, *rest, **more):
    if host == "cdn.jsdelivr.net":
        raise socket.gaierror("not from this machine")
    return resolve(host, *rest, **more)


socket.getaddrinfo = refuse

# mitmproxy holds whole bodies unless it is told to stream them.


def requestheaders(flow):
    flow.request.stream = True


def responseheaders(flow):
    flow.response.stream = True

"""SQS: moto erases a queue's policy whenever another attribute is set."""

from moto.sqs.models import sqs_backends

from eksmith.sandbox.aws.call import Call, Document, Handlers


def set_queue_attributes(call: Call) -> Document:
    backend = sqs_backends[call.account][call.region]
    name = call.params["QueueUrl"].rpartition("/")[2]
    backend.set_queue_attributes(name, {"Policy": backend.get_queue(name).policy} | call.params["Attributes"])
    return {}


HANDLERS: Handlers = {"SetQueueAttributes": set_queue_attributes}

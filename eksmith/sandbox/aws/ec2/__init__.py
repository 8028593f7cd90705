"""What EC2 needs beyond moto."""

from eksmith.sandbox.aws.call import Handlers
from eksmith.sandbox.aws.ec2 import (
    connect_endpoints,
    dependencies,
    instances,
    launch_templates,
    security_groups,
)
from eksmith.sandbox.aws.ec2.connect_endpoints import register_resource_types

__all__ = ["HANDLERS", "register_resource_types"]

HANDLERS: Handlers = {
    **connect_endpoints.HANDLERS,
    **dependencies.HANDLERS,
    **instances.HANDLERS,
    **launch_templates.HANDLERS,
    **security_groups.HANDLERS,
}

"""What EC2 needs beyond moto."""

from eksmith.sandbox.aws.call import Handlers
from eksmith.sandbox.aws.ec2 import connect_endpoints, dependencies, launch_templates
from eksmith.sandbox.aws.ec2.connect_endpoints import register_resource_types

__all__ = ["HANDLERS", "register_resource_types"]

HANDLERS: Handlers = {
    **connect_endpoints.HANDLERS,
    **dependencies.HANDLERS,
    **launch_templates.HANDLERS,
}

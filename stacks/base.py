"""What every stack of a platform has: a backend, providers, fixed outputs, and a view of earlier stacks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, Generic, get_args

from cdktf import Fn, TerraformOutput, TerraformRemoteState, Token
from cdktf_cdktf_provider_aws.provider import AwsProvider, AwsProviderAssumeRole, AwsProviderDefaultTags
from cdktf_cdktf_provider_helm.provider import HelmProvider
from cdktf_cdktf_provider_kubernetes.provider import KubernetesProvider
from constructs import Construct
from typing_extensions import TypeVar

from constructs_lib.cluster.providers import helm_provider, kubernetes_provider
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config import Identity, PlatformConfig
from constructs_lib.config.scalars import TOKEN
from constructs_lib.names import stack_name
from constructs_lib.state.guard import StateGuard
from constructs_lib.terraform.base import SUPPRESS_CONTEXT
from constructs_lib.terraform.protection import refuse_destroy
from constructs_lib.terraform.text import literal_map, optional_literal
from stacks.order import After, StackOrder, class_of
from stacks.readable_stack import ReadableStack
from stacks.state import StateStore
from stacks.typed_outputs import DeployedMap, Outputs, OutputValue, defaults_of, empty_like

Own = TypeVar("Own", bound=Outputs, default=Outputs, covariant=True)
Other = TypeVar("Other", bound=Outputs)


class PlatformStack(ReadableStack, Generic[Own]):
    """A stack with the platform's backend, AWS provider, tags and `protect` setting.

    Create one with `Platform.add_stack`, or subclass it as in `class Billing(PlatformStack[BillingOutputs])`.

    Args:
        scope: The CDKTF app.
        config: The platform's configuration.
        kind: The stack's short name. Its full name is `<platform>-<kind>`.
        after: The stacks that deploy before it, or their short names. By default, every built-in stack. It
            can read the outputs of these stacks, and of the stacks before them.
        outputs: The subclass of `Outputs` that declares its outputs.

    Attributes:
        config: The platform's configuration.
        kind: The stack's short name.
        needs: The short names of the stacks that it directly depends on.
        identity: The `Identity` that its providers and its backend use.
        aws: The AWS provider.
        kubernetes, helm: The Kubernetes and Helm providers. Your stack has them if it deploys after
            `cluster`.
        outputs_type: The class that declares its outputs.
        protection: The resource that makes Terraform refuse a destroy, or None without `protect`.
    """

    outputs_type: type[Outputs] = Outputs
    kubernetes: KubernetesProvider
    helm: HelmProvider

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, type) and issubclass(argument, Outputs):
                    cls.outputs_type = argument

    def __init__(
        self,
        scope: Construct,
        config: PlatformConfig,
        kind: str,
        *,
        after: After | None = None,
        outputs: type[Own] | None = None,
    ) -> None:
        name = stack_name(config.name, kind)
        self.config = config
        self.kind = kind
        self._order = StackOrder(scope, config)
        # Before the stack joins the app, so that a refused one leaves nothing behind.
        self._order.require_free(kind, type(self))
        self.needs = self._order.needs(kind, after)
        self._is_built_in = kind in self._order.built_in
        self._follows_every_built_in = after is None and not self._is_built_in
        super().__init__(scope, name)
        self._order.add(self)
        if config.suppress:
            self.node.set_context(SUPPRESS_CONTEXT, list(config.suppress))
        self.outputs_type = outputs or self.outputs_type
        self._defaults: dict[str, OutputValue] = defaults_of(self.outputs_type)
        self._outputs: dict[str, TerraformOutput] = {}
        self._is_read = False
        self._upstream: dict[str, TerraformRemoteState] = {}
        self._tokens: dict[tuple[str, str], str] = {}

        self.identity = Identity.resolve(config.aws)
        self._state = StateStore(config, self.identity)
        self._state.add_backend(self, name)
        role = self.identity.assume_role
        self.aws = AwsProvider(
            self,
            "aws",
            region=config.region,
            profile=optional_literal(self.identity.profile),
            assume_role=[AwsProviderAssumeRole(role_arn=role)] if role else None,
            allowed_account_ids=config.aws.allowed_accounts or None,
            default_tags=[AwsProviderDefaultTags(tags=literal_map(config.tags))] if config.tags else None,
        )
        if not self._is_built_in and "cluster" in self._order.preceding(self):
            self._add_cluster_providers()
        self._guard = StateGuard(
            self,
            name=config.name,
            region=config.region,
            state_of=partial(self._state.recorded, self),
            plan_role=config.ci.plan_role,
        )
        if kind != "cluster":
            self._guard.require_same_cluster()
        if config.cluster.existing:
            self._guard.keep_existing(kind)
        # In every stack: a destroy runs backwards, and would reach the cluster with its nodes already gone.
        self.protection = refuse_destroy(self) if config.protect else None
        # S3 lock files need Terraform 1.10.
        self.add_override("terraform.required_version", ">= 1.10")
        if config.aws.provider_version:
            self.add_override("terraform.required_providers.aws.version", config.aws.provider_version)

    def export(self, outputs: Outputs | None = None, /, **values: OutputValue) -> None:
        """Sets outputs, from an object of the declared class or by name. The others keep their defaults.

        A stack that declares no outputs may export any name.
        """
        values = {**(vars(outputs) if outputs else {}), **values}
        for name, value in values.items():
            self._require_exportable(name, value)
        self._defaults = {name: empty_like(value) for name, value in values.items()} | self._defaults
        unset = {name: default for name, default in self._defaults.items() if name not in self._outputs}
        for name, value in (unset | values).items():
            if name in self._outputs:
                self._outputs[name].value = _as_text(value)
            else:
                self._outputs[name] = TerraformOutput(self, name, value=_as_text(value), static_id=True)

    def outputs_of(self, stack: "PlatformStack[Other]") -> Other:
        """Returns an earlier stack's outputs as typed attributes, whose values are tokens."""
        if stack is not self._order.stacks.get(stack.kind):
            raise ValueError(
                f"the {self.kind} stack can't read {stack.node.id}, which belongs to another platform"
            )
        values: dict[str, OutputValue] = {}
        for name, default in self._readable(stack.kind).items():
            token = self.read(stack.kind, name)
            if isinstance(default, Mapping):
                values[name] = DeployedMap(token, partial(self.read_key, stack.kind, name))
            else:
                values[name] = (
                    token if isinstance(default, str) else self._upstream[stack.kind].get_list(name)
                )
        outputs: Any = stack.outputs_type
        typed: Other = outputs(**values)
        return typed

    def read(self, stack: str, output: str) -> str:
        """Returns one output of an earlier stack, as a token. `stack` is a short name, such as `vpc`."""
        if (stack, output) not in self._tokens:
            defaults = self._readable(stack)
            if output not in defaults:
                known = ", ".join(defaults) or "none yet. Call its export method first"
                raise ValueError(f"the {stack} stack has no output {output}. It has {known}")
            if stack not in self._upstream:
                name = stack_name(self.config.name, stack)
                self._upstream[stack] = self._state.read(self, stack, name, defaults)
                if stack in self._order.stacks:
                    self._order.stacks[stack]._is_read = True
            self._tokens[stack, output] = self._upstream[stack].get_string(output)
        return self._tokens[stack, output]

    def read_key(self, stack: str, output: str, key: str) -> str:
        """Returns one value of a map output. A missing key gives "", so it breaks no plan or destroy."""
        # A function's token can stand inside another expression.
        return Token.as_string(Fn.lookup(self.read(stack, output), key, _empty_text()))

    def private_subnets(self, zones: Iterable[str] = ()) -> dict[str, str]:
        """Returns the private subnets' ids by zone, for `zones` or else for every zone."""
        return {
            z: self.read_key("vpc", "private_subnet_ids", z) for z in sorted(set(zones)) or self.config.zones
        }

    def private_subnet_ids(self, zones: Iterable[str] = ()) -> list[str]:
        """Returns the private subnets' ids as a list, for `zones` or else for every zone."""
        return list(self.private_subnets(zones).values())

    @property
    def cluster_ref(self) -> ClusterRef:
        """The `ClusterRef` to pass to constructs. The stack must deploy after `cluster`."""
        return ClusterRef(
            name=self.config.name,
            region=self.config.region,
            # The stacks' order already puts the cluster first.
            id=self.config.name,
            arn=self.read("cluster", "cluster_arn"),
            version=self.read("cluster", "cluster_version"),
            endpoint=self.read("cluster", "cluster_endpoint"),
            certificate_authority=self.read("cluster", "cluster_certificate_authority"),
            service_cidr=self.read("cluster", "service_cidr"),
            security_group_id=self.read("cluster", "cluster_security_group_id"),
            oidc_issuer=self.read("cluster", "oidc_issuer"),
            prefix=self.config.resource_prefix,
            ip_family=self.config.cluster.ip_family,
        )

    def prepare_stack(self) -> None:
        """CDKTF calls this at synth. It applies `overrides`, so they also cover what your program added."""
        if self.config.cluster.existing:
            from stacks.existing.takeovers import forbid_takeovers

            forbid_takeovers(self)
        super().prepare_stack()
        if self.config.overrides.get(self.kind):
            from stacks.overrides import apply_overrides

            apply_overrides(self)

    def _node_network(self) -> tuple[ClusterRef, list[str]]:
        """The cluster with the security group that new nodes share, and the nodes' other security groups."""
        cluster = self.cluster_ref
        if not self.config.cluster.existing:
            return cluster, [self.read("cluster", "node_security_group_id")]
        from stacks.existing.lookups import shared_security_group

        # It replaces EKS's own: the load balancer controller refuses a node with two that are tagged for the cluster.
        shared = shared_security_group(self, self.config, cluster.security_group_id)
        return replace(cluster, security_group_id=shared), []

    @property
    def _instance_tags(self) -> dict[str, str] | None:
        """What the operator policies match on, where some nodes lack eksmith's own tag."""
        return (
            {f"kubernetes.io/cluster/{self.config.name}": "owned"} if self.config.cluster.existing else None
        )

    def _add_cluster_providers(self) -> None:
        """They are added even if nothing uses them, since Terraform needs a provider to delete what it created."""
        self.helm = helm_provider(self, self.cluster_ref, self.identity)
        self.kubernetes = kubernetes_provider(self, self.cluster_ref, self.identity)

    def _readable(self, stack: str) -> Mapping[str, OutputValue]:
        """The outputs of an earlier stack, with their defaults."""
        if stack not in (preceding := self._order.preceding(self)):
            earlier = ", ".join(sorted(preceding)) or "no stack"
            raise ValueError(
                f"the {self.kind} stack can't read from the {stack} stack, because it doesn't deploy after it."
                f" It deploys after {earlier}. For a stack of your own, add {stack} to `after`"
            )
        if stack in self._order.stacks:
            return self._order.stacks[stack]._defaults
        return defaults_of(class_of(self._order.built_in[stack]).outputs_type)

    def _require_exportable(self, name: str, value: object) -> None:
        what = f"the output {name} of the {self.kind} stack"
        if not isinstance(value, str | list | tuple | Mapping):
            raise TypeError(f"{what} must be text, a list or a map, not {type(value).__name__}")
        if name in self._defaults:
            # One token may stand for a whole list or map.
            is_whole = isinstance(value, str) and TOKEN.fullmatch(value)
            if empty_like(value) != empty_like(self._defaults[name]) and not is_whole:
                raise TypeError(f"{what} must be of the same type as its default, {self._defaults[name]!r}")
        elif self.outputs_type is not Outputs:
            declared = self.outputs_type.__name__
            raise ValueError(f"the {self.kind} stack has no output {name}: declare it in {declared}")
        elif self._is_read:
            raise ValueError(
                f"{what} comes too late, because another stack has already read this stack's outputs."
                " Export it before that, or declare it in a subclass of Outputs"
            )

    def _mistakes(self) -> Iterator[str]:
        yield from super()._mistakes()
        if self._defaults and not self._outputs:
            yield f"this stack declares {self.outputs_type.__name__}, but exports nothing. Call its export method"


def _as_text(value: OutputValue) -> str:
    """A list or a map goes in a token: for a bare one, CDKTF calls a function that Node 23 removed."""
    if isinstance(value, DeployedMap):
        return value.token
    if isinstance(value, str):
        return value
    return Token.as_string(dict(value) if isinstance(value, Mapping) else list(value))


@cache
def _empty_text() -> str:
    """Given a bare "", CDKTF drops the argument."""
    return Fn.raw_string("")

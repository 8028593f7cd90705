"""Keeps the CRDs in a chart's `crds/` folder up to date. Helm installs those once, and never upgrades them."""

from collections.abc import Iterable, Sequence
from functools import reduce

from cdktf import ITerraformDependable, LocalExecProvisioner, TerraformLocal, TerraformResource
from cdktf_cdktf_provider_helm.data_helm_template import DataHelmTemplate
from constructs import Construct

from constructs_lib.apps.object_script import CRDS_PARTS, CRDS_VARIABLE
from constructs_lib.apps.object_steps import script_command
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.values import Values, nested, overlay
from constructs_lib.terraform.helm import ChartAddress
from constructs_lib.terraform.text import expression, literal_yaml, term

_PART_BYTES = 120_000


def upgrade_crds(
    scope: Construct,
    address: ChartAddress,
    *,
    cluster: ClusterRef,
    name: str,
    namespace: str,
    values: Values,
    secret_keys: Iterable[str] = (),
    depends_on: Sequence[ITerraformDependable] = (),
) -> TerraformResource:
    """Returns a step that runs whenever the CRDs change. The release must depend on it.

    `values` decide which subcharts are on, and so whose CRDs are applied.
    """
    # The chart may require its secrets. They get placeholders, because what is rendered here goes into the state.
    placeholders = (nested(key, "secret") for key in secret_keys)
    rendered = DataHelmTemplate(
        scope,
        "rendered",
        name=name,
        namespace=namespace,
        chart=address.chart,
        repository=address.repository,
        version=address.version,
        kube_version=cluster.version,
        values=[literal_yaml(reduce(overlay, placeholders, values))],
    )
    address.sign_in_for(rendered)
    # yamldecode reads only one document, and refuses an empty one.
    joined = rf'join("\n---\n", {rendered.fqn}.crds)'
    texts = rf'split("\n---\n", replace({joined}, "/(?m)^---([ \\t].*|\\r)?$/", "---"))'
    documents = f'[for text in {texts} : yamldecode(text) if length(regexall("(?m)^[^#\\\\s-]", text)) > 0]'
    packed = term(
        TerraformLocal(scope, "packed_crds", expression(f"base64gzip(jsonencode({documents}))")).as_string
    )
    run = LocalExecProvisioner(
        type="local-exec",
        interpreter=script_command(scope, cluster),
        # Names have a prefix only on a cluster built elsewhere, where a CRD may be the owner's.
        command="apply-crds" if cluster.resource_prefix == cluster.name else "apply-own-crds",
        environment={
            f"{CRDS_VARIABLE}{part}": expression(f"substr({packed}, {part * _PART_BYTES}, {_PART_BYTES})")
            for part in range(CRDS_PARTS)
        },
    )
    step = TerraformResource(
        scope,
        "apply_crds",
        terraform_resource_type="terraform_data",
        provisioners=[run],
        depends_on=list(depends_on),
    )
    crds = expression(f"sha256(jsonencode({rendered.fqn}.crds))")
    step.add_override("triggers_replace", {"endpoint": cluster.endpoint, "crds": crds})
    return step

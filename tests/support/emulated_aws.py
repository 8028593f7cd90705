"""The sandbox's AWS on a loopback port, with no Kubernetes behind it, and builders for its resources."""

import base64
import json
import threading
import uuid
from contextlib import contextmanager
from functools import cache, cached_property

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError
from werkzeug.serving import WSGIRequestHandler, make_server

from eksmith.sandbox.aws import ControlPlane, create_app

ACCOUNT = "123456789012"
MIME = 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="b"\n\n--b\n\n#!/bin/sh\n--b--\n'


class RecordedControlPlanes:
    def __init__(self):
        self.aws_auth = {}
        self.on_start = lambda: None

    def start(self, cluster_arn):
        self.on_start()
        self.aws_auth[cluster_arn] = {}
        return ControlPlane("https://127.0.0.1:1", "Y2E=")

    def stop(self, cluster_arn):
        del self.aws_auth[cluster_arn]

    def map_role(self, cluster_arn, role_arn, username, groups):
        self.aws_auth[cluster_arn][role_arn] = (username, list(groups))

    def unmap_role(self, cluster_arn, role_arn):
        del self.aws_auth[cluster_arn][role_arn]


class QuietHandler(WSGIRequestHandler):
    def log_request(self, *args):
        pass


@contextmanager
def serve():
    control_planes = RecordedControlPlanes()
    app = create_app(control_planes)
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler)
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
    thread.start()
    try:
        yield EmulatedAws(f"http://127.0.0.1:{server.port}", control_planes)
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def refused(code, words, status=None):
    with pytest.raises(ClientError) as caught:
        yield
    response = caught.value.response
    assert response["Error"]["Code"] == code
    assert words in response["Error"]["Message"]
    assert status in (None, response["ResponseMetadata"]["HTTPStatusCode"])


def invalid(words):
    return refused("InvalidParameterException", words, 400)


def unique():
    return f"n{uuid.uuid4().hex[:12]}"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class EmulatedAws:
    def __init__(self, url, control_planes):
        self.url = url
        self.control_planes = control_planes
        self.client = cache(self._client)

    @cached_property
    def _session(self):
        # Made within a test, once the user's own AWS settings are out of the environment.
        return boto3.Session(region_name="us-east-1")

    def _client(self, service, access_key_id="dummy"):
        # The client's own validation is off, so that bad requests reach the server.
        config = Config(parameter_validation=False, retries={"total_max_attempts": 1}, proxies={})
        return self._session.client(
            service,
            endpoint_url=self.url,
            aws_access_key_id=access_key_id,
            aws_secret_access_key="dummy",
            config=config,
        )

    @property
    def eks(self):
        return self.client("eks")

    @property
    def ec2(self):
        return self.client("ec2")

    @property
    def iam(self):
        return self.client("iam")

    def vpc(self):
        return self.ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]

    def subnet(self, vpc_id, number, zone_id="use1-az1"):
        cidr = f"10.0.{number}.0/24"
        subnet = self.ec2.create_subnet(VpcId=vpc_id, CidrBlock=cidr, AvailabilityZoneId=zone_id)
        return subnet["Subnet"]["SubnetId"]

    def security_group(self, vpc_id):
        return self.ec2.create_security_group(GroupName=unique(), Description="d", VpcId=vpc_id)["GroupId"]

    def role(self, service="ec2", actions=("sts:AssumeRole",), path="/"):
        principal = {"Service": f"{service}.amazonaws.com"}
        statement = {"Effect": "Allow", "Action": list(actions), "Principal": principal}
        trust = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        return self.iam.create_role(RoleName=unique(), Path=path, AssumeRolePolicyDocument=trust)["Role"][
            "Arn"
        ]

    def pod_role(self):
        return self.role("pods.eks", ["sts:AssumeRole", "sts:TagSession"])

    def session_key(self, role_arn):
        session = self.client("sts").assume_role(RoleArn=role_arn, RoleSessionName="me")
        return session["Credentials"]["AccessKeyId"]

    def template(self, **data):
        created = self.ec2.create_launch_template(
            LaunchTemplateName=unique(), LaunchTemplateData={"EbsOptimized": True} | data
        )
        return created["LaunchTemplate"]["LaunchTemplateId"]

    @cached_property
    def vpc_id(self):
        return self.vpc()

    @cached_property
    def subnets(self):
        return [self.subnet(self.vpc_id, 0), self.subnet(self.vpc_id, 1, "use1-az2")]

    @cached_property
    def public_subnet(self):
        subnet = self.subnet(self.vpc_id, 2)
        gateway = self.ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
        table = self.ec2.create_route_table(VpcId=self.vpc_id)["RouteTable"]["RouteTableId"]
        self.ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
        self.ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
        return subnet

    @cached_property
    def cluster_role(self):
        return self.role("eks")

    @cached_property
    def node_role(self):
        return self.role()

    def cluster(self, mode="API", creator_admin=False, vpc=None, access_key_id=None, **settings):
        request = {
            "name": unique(),
            "roleArn": self.cluster_role,
            "resourcesVpcConfig": {"subnetIds": self.subnets} | (vpc or {}),
            "accessConfig": {
                "authenticationMode": mode,
                "bootstrapClusterCreatorAdminPermissions": creator_admin,
            },
        }
        eks = self.client("eks", access_key_id) if access_key_id else self.eks
        return eks.create_cluster(**request | settings)["cluster"]

    def node_group(self, cluster, **settings):
        request = {
            "clusterName": cluster["name"],
            "nodegroupName": unique(),
            "nodeRole": self.node_role,
            "subnets": self.subnets,
        }
        return self.eks.create_nodegroup(**request | settings)["nodegroup"]

    def fargate_profile(self, cluster, **settings):
        request = {
            "clusterName": cluster["name"],
            "fargateProfileName": unique(),
            "podExecutionRoleArn": self.role("eks-fargate-pods"),
            "selectors": [{"namespace": "jobs"}],
        }
        return self.eks.create_fargate_profile(**request | settings)["fargateProfile"]

"""Loaded into moto's server. It spares work that changes no answer, and mends what a proxy cannot reach."""

import functools
import gc
import logging
import os

# Collections keep walking botocore's models, which never go away.
gc.set_threshold(200_000, 50, 100)
# One line for each request.
logging.disable(logging.INFO)
# For each request, moto looks for its own backends among some 170 folders.
os.path.isdir = functools.cache(os.path.isdir)


def keep_load_balancer_type():
    """moto's CloudFormation makes every load balancer an ALB, and then refuses an NLB's listeners."""
    from moto.elbv2.models import FakeLoadBalancer

    create = FakeLoadBalancer.create_from_cloudformation_json

    def create_with_type(name, resource, *args, **kwargs):
        balancer = create(name, resource, *args, **kwargs)
        balancer.type = resource["Properties"].get("Type", "application")
        return balancer

    FakeLoadBalancer.create_from_cloudformation_json = create_with_type


keep_load_balancer_type()

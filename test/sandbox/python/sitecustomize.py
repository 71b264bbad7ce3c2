"""Loaded into moto's server. It spares work that changes no answer, and fixes what a proxy cannot reach."""

import copy
import datetime
import functools
import gc
import io
import logging

# Collections keep walking botocore's models, which never go away.
gc.set_threshold(200_000, 50, 100)
# One line for each request.
logging.disable(logging.INFO)


def cache_lookups():
    """For each request, moto lists its own 170 folders and every method of the service's class. Neither changes."""
    from moto import backends
    from moto.core import responses

    modules = tuple(backends.list_of_moto_modules())
    backends.list_of_moto_modules = lambda: modules
    responses.method_names_from_class = functools.cache(responses.method_names_from_class)


def keep_connections_open():
    """werkzeug closes the connection after each request, and a new one with its thread costs more than most answers."""
    from werkzeug.serving import WSGIRequestHandler
    from werkzeug.test import run_wsgi_app

    def answer(self):
        environ = self.make_environ()
        environ["wsgi.input"] = io.BytesIO(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        try:
            parts, status, headers = run_wsgi_app(self.server.app, environ, buffered=True)
        except Exception as error:
            return self.send_error(500, explain=repr(error))
        body = b"".join(parts)
        if self.command != "HEAD":
            headers["Content-Length"] = len(body)
        self.wfile.write(f"HTTP/1.1 {status}\r\n{headers}".encode("latin-1") + body)

    WSGIRequestHandler.run_wsgi = answer


def skip_empty_periods():
    """moto looks through every datapoint of every test for each period, even of a metric that has none."""
    from moto.cloudwatch.models import CloudWatchBackend

    get = CloudWatchBackend.get_metric_data

    def get_unless_empty(self, queries, start_time, end_time, **more):
        known = {dimension.value for datum in self.metric_data for dimension in datum.dimensions}
        asked = {each["Value"] for query in queries for each in query["MetricStat"]["Metric"]["Dimensions"]}
        if known.isdisjoint(asked):
            end_time = min(end_time, start_time + datetime.timedelta(seconds=1))
        return get(self, queries, start_time, end_time, **more)

    CloudWatchBackend.get_metric_data = get_unless_empty


def spare_table_copies():
    """moto copies every item of a table before each transaction, and sorts all of them by slow keys for each query."""
    from moto.dynamodb.models.table import Table

    # Enough to roll back puts and deletes, which replace whole items. The warden's transactions update none.
    def copy_without_items(self, _memo):
        backup = copy.copy(self)
        backup.items = copy.copy(self.items)
        backup.items.update({key: dict(partition) for key, partition in self.items.items()})
        return backup

    # Both keys of the warden's table are strings.
    def all_items(self):
        items = [item for partition in self.items.values() for item in partition.values()]
        return sorted(items, key=lambda item: (item.hash_key.value, item.range_key.value))

    Table.__deepcopy__ = copy_without_items
    Table.all_items = all_items


def cache_node_types():
    """For each node of an update expression, each of ten passes works out again which types of node it handles."""
    from moto.dynamodb.parsing.ast_nodes import DepthFirstTraverser

    find, known = DepthFirstTraverser.nodes_to_be_processed, {}
    DepthFirstTraverser.nodes_to_be_processed = lambda self: known.get(type(self)) or known.setdefault(type(self), find(self))


def skip_other_security_groups():
    """Each test leaves its VPC behind, and moto's general filter is slow to pass over the groups of those."""
    from moto.ec2.models.security_groups import SecurityGroup

    matches = SecurityGroup.matches_filters

    def matches_by_ids_first(self, filters):
        ids = {"vpc-id": self.vpc_id, "group-id": self.id}
        return all(own in filters.get(name, [own]) for name, own in ids.items()) and matches(self, filters)

    SecurityGroup.matches_filters = matches_by_ids_first


def keep_load_balancer_type():
    """moto's CloudFormation makes every load balancer an ALB, and then refuses an NLB's listeners."""
    from moto.elbv2.models import FakeLoadBalancer

    create = FakeLoadBalancer.create_from_cloudformation_json

    def create_with_type(name, resource, *args, **kwargs):
        balancer = create(name, resource, *args, **kwargs)
        balancer.type = resource["Properties"].get("Type", "application")
        return balancer

    FakeLoadBalancer.create_from_cloudformation_json = create_with_type


def accept_regex_paths():
    """moto knows only a path condition's Values, and fails on its RegexValues."""
    from moto.elbv2.models import ELBv2Backend

    validate = ELBv2Backend._validate_path_pattern_condition

    def validate_unless_regex(self, condition):
        if not condition.get("PathPatternConfig", {}).get("RegexValues"):
            validate(self, condition)

    ELBv2Backend._validate_path_pattern_condition = validate_unless_regex


keep_load_balancer_type()
accept_regex_paths()
# Last, so that a moto which has renamed what these change is only slower.
keep_connections_open()
skip_empty_periods()
cache_lookups()
spare_table_copies()
cache_node_types()
skip_other_security_groups()

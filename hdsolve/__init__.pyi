# The public names. Type checkers read this file, and so does lazy_loader, which needs relative imports.

from .api.allocate import allocations as allocations
from .api.allocate_result import Allocation as Allocation
from .api.allocate_result import Allocations as Allocations
from .api.ask import Walk as Walk
from .api.ask import ask as ask
from .api.claims import Claims as Claims
from .api.compare import compare as compare
from .api.comparison import Comparison as Comparison
from .api.dims import dims as dims
from .api.dims_result import Dimensions as Dimensions
from .api.export import export as export
from .api.formulas import AllocationFormulas as AllocationFormulas
from .api.formulas import allocation_formulas as allocation_formulas
from .api.hd import HaystackResult as HaystackResult
from .api.hd import haystack_dimension as haystack_dimension
from .api.panel import PanelResult as PanelResult
from .api.panel import panel as panel
from .api.policies import load_policy as load_policy
from .api.policies import policy as policy
from .api.predict import Predictions as Predictions
from .api.querytree import QueryTree as QueryTree
from .api.querytree import load_tree as load_tree
from .api.report import Report as Report
from .api.report import report as report
from .api.rho import Rho as Rho
from .api.rho import rho as rho
from .api.simulate import Simulation as Simulation
from .api.simulate import simulate as simulate
from .api.tables import family as family
from .api.tables import read_table as read_table
from .api.tree import greedy_tree as greedy_tree
from .api.tree import optimal_tree as optimal_tree
from .api.tree_result import TreeResult as TreeResult
from .api.verify import verify as verify
from .bandits.policies.live import LivePolicy as LivePolicy
from .bandits.policies.user import Policy as Policy
from .certificates.checker import CertificateError as CertificateError
from .model.bounds import Bound as Bound
from .model.errors import InputError as InputError
from .model.table import Table as Table
from .trees.result import RankedQueries as RankedQueries

__version__: str

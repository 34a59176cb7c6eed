"""The part of a Stable-Baselines3 policy that decides, twice over.

`Actor` is plain tensor operations, which torch can export. `library_outputs` asks the library
itself, through the distributions that it plays from, so that one can check the other.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.policies import BaseModel

from matchproof.players.entries import OutputKind


def output_kind(policy: Any) -> OutputKind | None:
    """None for a policy of a kind that `Actor` cannot take apart."""
    if hasattr(policy, "q_net") or hasattr(policy, "quantile_net"):
        return "q_values"
    if _is_ars(policy):
        # It always takes the action with the highest score, as a Q-network does.
        return "action" if isinstance(policy.action_space, spaces.Box) else "q_values"
    if hasattr(policy, "actor"):
        return "squashed_gaussian" if hasattr(policy.actor, "action_dist") else "action"
    if not hasattr(policy, "mlp_extractor"):
        return None
    if not isinstance(policy.action_space, spaces.Box):
        return "logits"
    return "squashed_gaussian" if policy.squash_output else "gaussian"


def _is_ars(policy: Any) -> bool:
    return any(kind.__name__ == "ARSPolicy" for kind in type(policy).__mro__)


def _action_values(policy: Any, seen: Any) -> Any:
    if hasattr(policy, "quantile_net"):
        return policy.quantile_net(seen).mean(dim=1)
    if _is_ars(policy):
        return policy.action_net(policy.extract_features(seen, policy.features_extractor))
    return policy.q_net(seen)


def memory_size(policy: Any) -> int:
    lstm = getattr(policy, "lstm_actor", None)
    return 2 * lstm.num_layers * lstm.hidden_size if lstm else 0


def observed_spaces(policy: Any) -> dict[str, Any]:
    """By the name of the input that each becomes."""
    space = policy.observation_space
    return dict(space.spaces) if isinstance(space, spaces.Dict) else {"observation": space}


class Actor(torch.nn.Module):
    def __init__(
        self,
        policy: Any,
        statistics: Mapping[str, Any],
        normaliser: Any,
        translate: Callable[[torch.Tensor], torch.Tensor],
    ) -> None:
        """`statistics` has the running mean and variance of each input that is normalised.
        `translate` takes a score for each of the policy's choices, and gives the game's."""
        super().__init__()
        self.policy: Any = policy
        self._translate = translate
        self._spaces, self._kind = observed_spaces(policy), output_kind(policy)
        self._clip = float(normaliser.clip_obs) if statistics else 0.0
        self._scales = {
            name: (torch.tensor(kept.mean), torch.tensor(np.sqrt(kept.var + normaliser.epsilon)))
            for name, kept in statistics.items()
        }

    def forward(self, inputs: list[torch.Tensor]) -> Any:
        policy = self.policy
        named = zip(self._spaces, inputs, strict=False)
        seen: Any = {name: self._prepare(name, tensor) for name, tensor in named}
        if not isinstance(policy.observation_space, spaces.Dict):
            seen = seen["observation"]
        if self._kind == "q_values":
            return self._translate(_action_values(policy, seen))
        if self._kind == "action":
            low, high = (
                torch.tensor(policy.action_space.low),
                torch.tensor(policy.action_space.high),
            )
            given = policy(seen) if _is_ars(policy) else policy.actor(seen)
            if not policy.squash_output:
                return given.clamp(low.flatten(), high.flatten())
            return low.flatten() + 0.5 * (given + 1) * (high - low).flatten()
        if hasattr(policy, "actor"):
            mean, log_std, extra = policy.actor.get_action_dist_params(seen)
            return _gaussian(policy.actor, mean, log_std, extra.get("latent_sde"))
        features = BaseModel.extract_features(policy, seen, policy.pi_features_extractor)
        if not memory_size(policy):
            return self._head(features)
        features, memory = _lstm_step(policy.lstm_actor, features, inputs[-1])
        return self._head(features), memory

    def _prepare(self, name: str, tensor: torch.Tensor) -> torch.Tensor:
        space = self._spaces[name]
        if name in self._scales:
            # In doubles, as VecNormalize does: a near-constant feature magnifies any rounding.
            mean, spread = self._scales[name]
            tensor = _in_shape(tensor, mean.shape)
            scaled = ((tensor.double().flatten(1) - mean.flatten()) / spread.flatten()).float()
            tensor = scaled.clamp(-self._clip, self._clip).reshape(tensor.shape)
        return _in_shape(tensor, space.shape)

    def _head(self, features: torch.Tensor) -> Any:
        policy = self.policy
        latent = policy.mlp_extractor.forward_actor(features)
        given = policy.action_net(latent)
        if self._kind == "logits":
            return self._translate(given)
        return _gaussian(policy, given, policy.log_std, latent)


def _in_shape(tensor: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    """VecTransposeImage may lie inside VecNormalize, or outside it."""
    moves = tensor.dim() == 4 and tensor.shape[1:] != shape == (tensor.shape[3], *tensor.shape[1:3])
    return tensor.permute(0, 3, 1, 2) if moves else tensor


def _gaussian(owner: Any, mean: torch.Tensor, log_std: torch.Tensor, latent: Any) -> torch.Tensor:
    if owner.use_sde:
        # State-dependent exploration: the spread that any one step's noise has.
        variance = latent.square() @ owner.action_dist.get_std(log_std).square()
        log_std = 0.5 * torch.log(variance + owner.action_dist.epsilon)
    return torch.cat([mean, log_std.expand_as(mean)], dim=1)


def _lstm_step(
    lstm: torch.nn.LSTM, signal: torch.Tensor, memory: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """A row of memory is each layer's hidden state, then its cell."""
    states, following = torch.split(memory, lstm.hidden_size, dim=1), []
    for layer, weights in enumerate(lstm.all_weights):
        hidden, cell = states[2 * layer : 2 * layer + 2]
        gates = torch.nn.functional.linear(signal, *weights[0::2])
        gates = gates + torch.nn.functional.linear(hidden, *weights[1::2])
        admit, keep, candidate, show = gates.chunk(4, dim=1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
        signal = show.sigmoid() * cell.tanh()
        following += [signal, cell]
    return signal, torch.cat(following, dim=1)


@torch.no_grad()
def library_outputs(policy: Any, observations: Any) -> NDArray[Any]:
    """For one seat's successive observations in one match."""
    kind = output_kind(policy)
    if kind == "action":
        return np.asarray(policy.predict(observations, deterministic=True)[0])
    seen, _ = policy.obs_to_tensor(observations)
    if kind == "q_values":
        return np.asarray(_action_values(policy, seen))
    if hasattr(policy, "actor"):
        mean, log_std, extra = policy.actor.get_action_dist_params(seen)
        chances = policy.actor.action_dist.proba_distribution(mean, log_std, **extra)
    elif memory_size(policy):
        blank = torch.zeros(policy.lstm_hidden_state_shape)
        count = len(next(iter(seen.values())) if isinstance(seen, dict) else seen)
        chances, _ = policy.get_distribution(seen, (blank, blank), torch.zeros(count))
    else:
        chances = policy.get_distribution(seen)
    found = getattr(chances, "distributions", None) or chances.distribution
    if kind != "logits":
        return torch.cat([found.loc, found.scale.log()], dim=1).numpy()
    components = found if isinstance(found, list) else [found]
    return torch.cat([component.logits for component in components], dim=1).numpy()

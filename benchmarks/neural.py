"""The two neural peers, in PyTorch. Each returns the shown people's scores by films."""

import numpy as np
import torch
from torch import nn

HIDDEN = 256  # units of the autoencoder
WIDTH = 64  # of SASRec's embeddings
WINDOW = 40  # films that it attends to
SCORED = 10  # places of each window that a step learns from
BATCH = 64
PASSES = 6  # times that each rating is learnt from, on average
MOST_STEPS = 3500


def autoencoder(known, shown, dropout, epochs):
    """Mult-DAE (Liang et al. 2018), on sparse matrices of people by films."""
    torch.manual_seed(0)
    films = known.shape[1]
    net = nn.Sequential(nn.Dropout(dropout), nn.Linear(films, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, films))
    net[-1].bias.data = torch.log(torch.tensor(known.sum(0)).ravel() + 0.1)
    optimiser = torch.optim.AdamW(net.parameters(), 2e-3, weight_decay=0.1, fused=True)
    for _ in range(epochs):
        for people in torch.randperm(known.shape[0]).split(2 * BATCH):
            rows = torch.tensor(known[people.numpy()].toarray())
            loss = nn.functional.cross_entropy(net(nn.functional.normalize(rows)), rows)
            _step(optimiser, loss)
    with torch.no_grad():
        return net.eval()(nn.functional.normalize(torch.tensor(shown.toarray()))).numpy()


class SASRec(nn.Module):
    """Kang and McAuley 2018: two layers of causal self-attention. The last row of the embeddings pads."""

    def __init__(self, films):
        super().__init__()
        self.films = nn.Parameter(0.05 * torch.randn(films + 1, WIDTH))
        self.places = nn.Parameter(0.05 * torch.randn(WINDOW, WIDTH))
        self.bias = nn.Parameter(torch.zeros(films + 1))
        self.dropout = nn.Dropout(0.3)
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 2 * WIDTH, dropout=0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, 2, nn.LayerNorm(WIDTH), enable_nested_tensor=False)
        self.causal = nn.Transformer.generate_square_subsequent_mask(WINDOW)

    def forward(self, windows, places):
        """Windows by these places by films."""
        inputs = self.dropout(WIDTH**0.5 * self.films[windows] + self.places)
        states = self.layers(inputs, self.causal, is_causal=True)
        return self.dropout(states[:, places]) @ self.films.T + self.bias


def sasrec(known, shown, films, least, horizon):
    """With a full softmax over those of the next `horizon` films that were given `least` stars or more."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    net = SASRec(films)
    steps = min(MOST_STEPS, PASSES * len(known.films) // (BATCH * SCORED))
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    wanted = np.where(known.stars < least, films, known.films)
    odds = np.sqrt(known.lengths)
    for _ in range(steps):
        people = rng.choice(len(known), BATCH, p=odds / odds.sum())
        ends = known.starts[people] + rng.integers(known.lengths[people]) + SCORED
        places = rng.choice(np.arange(WINDOW // 2, WINDOW), SCORED, replace=False)
        cells = ends[:, None] + np.arange(1 - WINDOW, 1)
        following = cells[:, places, None] + np.arange(1, horizon + 1)
        targets = _own(wanted, following.reshape(BATCH, -1), known, people, films).reshape(following.shape)
        windows = _own(known.films, cells, known, people, films)
        is_real = (targets < films) & (windows[:, places, None] < films)
        loss = -net(windows, places).log_softmax(2).gather(2, targets)[is_real].mean()
        _step(optimiser, loss)
        schedule.step()
    latest = _own(shown.films, shown.starts[1:, None] + np.arange(-WINDOW, 0), shown, np.arange(len(shown)), films)
    with torch.no_grad():
        return net.eval()(latest, [-1])[:, 0, :-1].numpy()


def _own(column, cells, ratings, people, padding):
    """The column at each person's cells, with padding for those beyond their own ratings."""
    is_own = (cells >= ratings.starts[people, None]) & (cells < ratings.starts[people + 1, None])
    return torch.tensor(np.where(is_own, column.take(cells, mode="clip"), padding), dtype=torch.long)


def _step(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()

"""Train the rankers that the starter ships with. Run it after a change to a model, to training or to the guide."""

from matinee import building
from matinee.opening import STARTER, STARTER_RANKERS
from matinee.store import arrays
from matinee.training.fitting import pretrained

if __name__ == "__main__":
    fitted = building.fit(building.by_fame(building.read([STARTER])), {})
    arrays.write(STARTER_RANKERS, pretrained(fitted))

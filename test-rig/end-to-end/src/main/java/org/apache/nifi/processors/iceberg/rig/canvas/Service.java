package org.apache.nifi.processors.iceberg.rig.canvas;

import java.util.Map;

/** A controller service. */
public final class Service extends Component<Service> {
    Service(Entity entity) {
        super(entity);
    }

    public Service enable() {
        awaitValid();
        return become("ENABLED");
    }

    public Service disable() {
        return become("DISABLED");
    }

    @Override
    Service self() {
        return this;
    }

    @Override
    Service configure(Map<String, ?> changes) {
        entity.update(changes);
        return this;
    }

    @Override
    String configurationPointer() {
        return "/component";
    }

    private Service become(String state) {
        if (!runState().equals(state)) {
            entity.setRunStatus(state);
            Await.until(entity.path() + " to be " + state, () -> runState().equals(state));
        }
        return this;
    }
}

package org.jmca.testkit.contract;

import java.util.function.UnaryOperator;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;

/** The component under test, ranked above all others, and with its module passed through an observer. */
final class Favoured<M> extends AbstractComponent<M> {
    private static final int PRIORITY = 1000;

    private final Component<M> component;
    private final UnaryOperator<M> observer;

    Favoured(Component<M> component, UnaryOperator<M> observer) {
        super(component.framework(), component.name(), PRIORITY);
        this.component = component;
        this.observer = observer;
    }

    @Override
    public void register(Registrar registrar) throws Declined {
        component.register(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        component.open(context);
    }

    @Override
    public M init(InitContext<M> context) throws Declined {
        return observer.apply(component.init(context));
    }

    @Override
    public boolean endsWithProcess() {
        return component.endsWithProcess();
    }

    @Override
    public void fini() {
        component.fini();
    }

    @Override
    public void close() {
        component.close();
    }
}

package dev.cistern.internal.jdbc.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever a driver has accepted as a parameter can move to another statement. */
class BindingsTest {
  private static final class RefusesCopies implements Cloneable {
    @Override
    public Object clone() throws CloneNotSupportedException {
      throw new CloneNotSupportedException();
    }
  }

  private static class CopiedByConstructor implements Cloneable {
    @Override
    public Object clone() {
      return new CopiedByConstructor();
    }
  }

  private static final class Subclass extends CopiedByConstructor {}

  @Test
  void aValueThatRefusesToBeClonedMovesAsItIs() throws Exception {
    Object value = new RefusesCopies();
    assertThat(afterMove(value)).isSameAs(value);
  }

  @Test
  void aValueWhoseCloneIsOfAnotherClassMovesAsItIs() throws Exception {
    Subclass value = new Subclass();
    assertThat(afterMove(value)).isSameAs(value);
    assertThat((Object[]) afterMove(new Subclass[] {value})).containsExactly(value);
  }

  private static Object afterMove(Object value) throws Exception {
    Bindings bindings = new Bindings();
    bindings.note(
        PreparedStatement.class.getMethod("setObject", int.class, Object.class),
        new Object[] {1, value});
    List<Object> bound = new ArrayList<>();
    bindings.giveTo(
        (PreparedStatement)
            Proxy.newProxyInstance(
                BindingsTest.class.getClassLoader(),
                new Class<?>[] {PreparedStatement.class},
                (proxy, method, arguments) -> bound.add(arguments[1])));
    return bound.get(0);
  }
}

package dev.tideway.tests.standin;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Properties;

/** H2 as a warehouse: a column named ID is declared the primary key, and nothing enforces that. */
public final class WarehouseStandIn extends org.h2.Driver {
  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    Connection h2 = super.connect(url, properties);
    DatabaseMetaData metadata =
        replacing(
            DatabaseMetaData.class,
            h2.getMetaData(),
            "getPrimaryKeys",
            arguments -> {
              PreparedStatement query =
                  h2.prepareStatement(
                      "SELECT table_name, column_name, 1 AS key_seq FROM information_schema.columns WHERE table_name = ? AND column_name = 'ID'");
              query.setObject(1, arguments[2]);
              return query.executeQuery();
            });
    return replacing(Connection.class, h2, "getMetaData", arguments -> metadata);
  }

  private interface Answer {
    Object to(Object[] arguments) throws SQLException;
  }

  private static <T> T replacing(Class<T> type, T real, String name, Answer answer) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals(name)
                ? answer.to(arguments)
                : method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }
}

package dev.tideway.tests.cassandra;

import com.datastax.oss.driver.api.core.auth.PlainTextAuthProviderBase;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.metadata.EndPoint;

/** Logs in without the option username, as a certificate or Kerberos would. */
public final class NamelessLogin extends PlainTextAuthProviderBase {
  private final String role;

  public NamelessLogin(DriverContext context) {
    super(context.getSessionName());
    role = context.getConfig().getDefaultProfile().getString(() -> "advanced.auth-provider.role");
  }

  @Override
  protected Credentials getCredentials(EndPoint node, String authenticator) {
    return new Credentials(role.toCharArray(), "p".toCharArray());
  }
}

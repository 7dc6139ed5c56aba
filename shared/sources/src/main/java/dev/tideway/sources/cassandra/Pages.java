package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ExecutionInfo;
import com.datastax.oss.driver.api.core.cql.Row;
import com.google.common.collect.AbstractIterator;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows. The next page is on its way while one is read, and pages are sized by their
 * bytes.
 */
final class Pages extends AbstractIterator<Row> {
  private static final int FIRST_ROWS = 4;
  private static final int MAX_ROWS = 5000;
  private static final int MAX_GROWTH = 8;
  private static final long PAGE_BYTES = 2 << 20;

  private final Cluster cluster;
  private final String doing;
  private final BoundStatement query;
  private final boolean fixed;
  private int pageRows;
  private Iterator<Row> page = Collections.emptyIterator();
  private @Nullable CompletionStage<AsyncResultSet> coming;

  /** With no {@code rows}, their size decides. */
  Pages(Cluster cluster, String doing, BoundStatement query, int rows) {
    this.cluster = cluster;
    this.doing = doing;
    this.query = query;
    this.fixed = rows > 0;
    this.pageRows = fixed ? rows : FIRST_ROWS;
    this.coming = cluster.start(query.setPageSize(pageRows));
  }

  @Override
  protected @Nullable Row computeNext() {
    while (!page.hasNext() && coming != null) {
      AsyncResultSet result = cluster.await(doing, coming);
      ExecutionInfo answer = result.getExecutionInfo();
      if (!fixed) {
        long fitting =
            PAGE_BYTES * result.remaining() / Math.max(1, answer.getResponseSizeInBytes());
        pageRows = (int) Math.clamp(fitting, 1, Math.min(MAX_ROWS, pageRows * MAX_GROWTH));
      }
      coming =
          result.hasMorePages()
              ? cluster.start(query.setPagingState(answer.getPagingState()).setPageSize(pageRows))
              : null;
      page = result.currentPage().iterator();
    }
    return page.hasNext() ? page.next() : endOfData();
  }
}

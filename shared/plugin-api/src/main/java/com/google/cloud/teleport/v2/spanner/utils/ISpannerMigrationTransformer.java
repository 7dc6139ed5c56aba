package com.google.cloud.teleport.v2.spanner.utils;

import com.google.cloud.teleport.v2.spanner.exceptions.InvalidTransformationException;

/** Changes or filters rows on their way. One instance is called from many threads. */
public interface ISpannerMigrationTransformer {
  /** Called once, before any row, with {@code transformationCustomParameters}. */
  void init(String customParameters);

  /** Given a row under source names, returns the columns to override under Spanner names. */
  MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request)
      throws InvalidTransformationException;

  /** Given a row under Spanner names, returns the columns to override under source names. */
  MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request)
      throws InvalidTransformationException;

  /** Given a row that Spanner refused, under Spanner names, returns the columns to override. */
  MigrationTransformationResponse transformFailedSpannerMutation(
      MigrationTransformationRequest request) throws InvalidTransformationException;
}

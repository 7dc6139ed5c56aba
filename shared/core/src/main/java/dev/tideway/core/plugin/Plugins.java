package dev.tideway.core.plugin;

import com.google.common.base.Throwables;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Setting;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.StagedFiles;
import dev.tideway.core.value.ValueException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Loads a class from users' JARs. They see Tideway's libraries, as they saw the templates'. */
final class Plugins {
  private Plugins() {}

  /** An interface that users implement, and the settings that name their class. */
  record Kind<T>(
      Class<T> type,
      BiConsumer<T, String> init,
      Setting<List<String>> jars,
      Setting<String> className,
      Setting<String> parameters) {}

  /** Empty when the settings name none. */
  static <T> Optional<T> load(Kind<T> kind, Settings settings, StagedFiles staged) {
    Class<T> type = kind.type();
    Setting<List<String>> jars = kind.jars();
    Setting<String> className = kind.className();
    if (settings.find(jars).isEmpty() && settings.find(className).isEmpty()) {
      return Optional.empty();
    }
    if (settings.find(jars).isEmpty() || settings.find(className).isEmpty()) {
      throw new PreflightException(
          "Give both %s and %s, or neither.".formatted(jars.name(), className.name()));
    }
    String name = settings.get(className);
    ClassLoader loader = staged.classLoader(settings.get(jars), type.getClassLoader());
    try {
      Class<?> found = Class.forName(name, true, loader);
      if (!type.isAssignableFrom(found)) {
        throw new PreflightException(
            "%s does not implement %s. Check %s."
                .formatted(name, type.getSimpleName(), className.name()));
      }
      T plugin = type.cast(found.getConstructor().newInstance());
      kind.init().accept(plugin, staged.redirect(settings.find(kind.parameters()).orElse("")));
      return Optional.of(plugin);
    } catch (ClassNotFoundException e) {
      throw new PreflightException(
          "%s holds no class %s. Check %s."
              .formatted(String.join(", ", settings.get(jars)), name, className.name()));
    } catch (NoSuchMethodException | IllegalAccessException e) {
      throw new PreflightException(
          name + " must be public, with a public constructor that takes no arguments.");
    } catch (TidewayException e) {
      throw e;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      throw new PreflightException(name + " failed to start: " + Throwables.getRootCause(e));
    }
  }

  /**
   * What a plug-in throws rejects one row. A class that it lacks would reject them all, and so
   * stops the work.
   */
  static <R> R call(Object plugin, Callable<@Nullable R> method) throws ValueException {
    String name = plugin.getClass().getSimpleName();
    R result;
    try {
      result = method.call();
    } catch (InterruptedException e) {
      throw TidewayException.interrupted(e);
    } catch (Exception e) {
      Throwable root = Throwables.getRootCause(e);
      throw new ValueException(
          name
              + " threw "
              + e
              + (root.equals(e) || e.toString().contains(root.toString())
                  ? ""
                  : ", caused by " + root),
          e);
    } catch (LinkageError | AssertionError | StackOverflowError e) {
      throw new TidewayException(
          name + " cannot run: " + e + ". Check that its JARs hold all that it needs.", e);
    }
    if (result == null) {
      throw new ValueException(name + " returned null");
    }
    return result;
  }
}
